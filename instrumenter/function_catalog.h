/* What a file's declarations say about its functions: their symbols, which get tracers, and whom they call.
 */
#pragma once

#include "instrumenter/function_calls.h"

struct function_catalog;

/* Borrows its arguments. `emitted` is as for function_tracers_insert(). */
struct function_catalog *function_catalog_new(const struct c_syntax *syntax,
					      const struct function_calls *calls, GHashTable *emitted);
void function_catalog_free(struct function_catalog *catalog);

/* These take an element of the syntax's `functions`. */
bool function_catalog_is_traced(const struct function_catalog *catalog, const struct c_declaration *function);
const char *function_catalog_symbol(const struct function_catalog *catalog,
				    const struct c_declaration *function);

/* Returns a new string of symbols, separated by spaces: each function that is called by name, directly or
 * through functions of this file that have no tracers. */
char *function_catalog_callees(const struct function_catalog *catalog, const struct c_declaration *function);
