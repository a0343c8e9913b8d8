/* Compares what two builds answered, less what differs between runs of the plain one. */
#pragma once

#include "common/cleanup.h"

#include <stdbool.h>
#include <stdint.h>

/* An answer is a status with its headers, and a body. */
enum { ANSWER_PARTS = 2 };

struct answers;

struct answers *answers_new(void);
void answers_free(struct answers *answers);
DEFINE_OWNED(answers)

/* Notes one run's answer to a question, which is any pointer. `line` names it to the user; 0 is the command.
 * The plain build must answer it first. */
void answers_add(struct answers *answers, const void *question, uint64_t line, bool is_optimized,
		 const GString *const parts[ANSWER_PARTS]);

struct judgement {
	unsigned compared, different;
	unsigned discounted; /* some of whose words vary in the plain build */
	/* The first difference. The texts are borrowed, and NULL if they were too long to keep. */
	uint64_t line;
	GBytes *plain, *optimized;
};

struct judgement answers_judge(const struct answers *answers);
