/* A call through the PLT touches one more page, which nothing else needs. Through the GOT it touches none. */
#pragma once

#include "common/profile.h"
#include "syntax/asm_code.h"

/* The instruction to end a block with instead of its own, if that is a call or tail call to one of
 * `bound_symbols` that ran while serving; else NULL. */
char *calls_bind(const struct asm_code *code, const struct asm_function *function,
		 const struct profile *profile, uint32_t index, GHashTable *bound_symbols);
