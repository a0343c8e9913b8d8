/* Finds the calls in parsed C, where an expression is only a run of tokens. */
#pragma once

#include "syntax/c_syntax.h"

struct function_calls {
	const struct c_tokens *tokens;
	uint32_t *count_before; /* for each token, how many calls open their arguments before it */
};

void function_calls_find(struct function_calls *calls, const struct c_tokens *tokens);
void function_calls_clear(struct function_calls *calls);

/* Takes constant time. */
bool function_calls_within(const struct function_calls *calls, struct c_range range);

/* Appends the struct c_name of each function that `body` calls by name, with repeats. The calls of nested
 * functions are their own. */
void function_calls_list(const struct function_calls *calls, const struct c_statement *body,
			 GPtrArray *names);
