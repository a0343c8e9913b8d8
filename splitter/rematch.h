/* Carries a profile over to a function that has changed since it was traced. Left whole, a few patched
 * functions would cost most of what cutting gains. */
#pragma once

#include "common/profile.h"
#include "syntax/asm_code.h"

/* For each traced block, the index of the block that it has become, or ASM_NO_BLOCK; an array of uint32_t.
 * NULL if the profile has no marks, or the function is too large to compare. */
GArray *rematch_blocks(const struct asm_code *code, const struct asm_function *function,
		       const struct profile *profile);

/* Fills in the blocks of the empty profile `carried`. New code on a path that ran is taken to have run. */
void rematch_heat(const struct asm_function *function, const struct profile *profile, const GArray *matches,
		  struct profile *carried);
