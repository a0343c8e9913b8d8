/* Finds the statements whose calls a compiler might turn into jumps. */
#pragma once

#include "instrumenter/function_calls.h"

/* Returns a new set of the statements of a function's `body` that make a call and may be the last thing that
 * it does. It errs towards too many. A `return` needs no finding, and is in the set only if it holds a
 * statement expression. */
GHashTable *function_tails_find(const struct function_calls *calls, const struct c_statement *body);

/* Whether a statement is a loop that can go round, unlike `do ... while (0)`. */
bool function_statement_repeats(const struct c_tokens *tokens, const struct c_statement *statement);
