/* Chooses a function's slices: chains of blocks along their heaviest edges (Pettis and Hansen, 1990).
 *
 * An edge is passed over if either block mostly runs without the other, since the two may belong on
 * different pages. With counts A 100, B 5, C 100 for `A; if (rare) B; C`, the slices are A C and B. The
 * blocks that never ran form one last slice, in their old order. */
#pragma once

#include "common/profile.h"
#include "syntax/asm_code.h"

struct placed_block {
	uint32_t slice;
	uint32_t rank;   /* in the new order of the whole function */
	bool is_aligned; /* it heads a loop that is worth its padding */
};

struct slicing {
	const struct asm_function *function;
	const struct profile *profile;
	struct placed_block *blocks;
	uint32_t *order; /* block indexes by rank: slice 0, which starts with the entry, then slice 1... */
	uint32_t slice_count;
	bool has_rest; /* the last slice holds the code that never ran */
};

struct slicing *slices_choose(const struct asm_function *function, const struct profile *profile);
void slicing_free(struct slicing *slicing);

/* Whether block `second` comes straight after block `first`, in the same slice. */
static inline bool slicing_adjoins(const struct slicing *slicing, uint32_t first, uint32_t second)
{
	return second < slicing->function->blocks->len &&
	       slicing->blocks[second].rank == slicing->blocks[first].rank + 1 &&
	       slicing->blocks[second].slice == slicing->blocks[first].slice;
}
