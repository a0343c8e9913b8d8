/* An even sample of the requests in access logs, in memory that does not grow with the logs. */
#pragma once

#include "common/cleanup.h"
#include "replay/log_reader.h"

/* A shorter log is too little to spare a part of. */
enum { FEWEST_REQUESTS_TO_HOLD_OUT = 1000 };

struct sample_options {
	int64_t most_requests, seed, held_out_percent;
};

enum sample_part { PART_TRAINING, PART_HELD_OUT, PARTS };

struct sampled_request {
	struct request request; /* owns its strings */
	bool is_first;          /* its client had no connection open, going by the whole log */
	uint64_t number;        /* among all the requests of the logs */
	uint64_t draw;          /* the lowest draws make the sample */
};

struct sample {
	GPtrArray *parts[PARTS]; /* struct sampled_request, in the logs' order */
};

/* Reads to the end. A request's lot depends on the seed, its line's number and its target alone, so it stays
 * in the same part when its log has grown or been renamed. NULL if reading fails. */
struct sample *sample_read(struct log_reader *reader, const struct sample_options *options, GError **error);
void sample_free(struct sample *sample);
DEFINE_OWNED(sample)
