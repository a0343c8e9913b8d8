/* What the traces say of one function's blocks, and what the splitter made of them. */
#pragma once

#include "common/cleanup.h"

#include <stdbool.h>
#include <stdint.h>

/* Of the hottest tier that reached the block: counts from start-up never outweigh serving's. */
struct block_heat {
	uint64_t count;
	uint64_t falls; /* how often the next block in the original order came straight after */
	uint64_t tier;  /* an enum tier, as wide as the rest so that the struct has no padding */
};

/* Strings are interned. */
struct profile {
	const char *object, *symbol;
	const char *marks; /* see syntax/asm_marks.h; may be empty */
	uint64_t shape;
	GArray *blocks; /* struct block_heat; blocks past its end were never reached */

	/* From the splitter. If the function has changed, the slices are its new ones and the blocks are
	 * those traced. */
	bool is_current; /* the function still has this shape */
	const char *why_whole;
	GArray *slices;           /* struct slice_origin; empty if it was not cut */
	GArray *slices_of_blocks; /* uint32_t */
};

struct slice_origin {
	const char *symbol;
	double place;   /* of its first block in the plain function, from 0 to 1 */
	uint64_t count; /* of its first block while serving */
};

/* An empty array that owns its profiles. */
GPtrArray *profiles_new(void);
struct profile *profiles_add(GPtrArray *profiles, const char *object, const char *symbol, uint64_t shape,
			     const char *marks);

struct block_heat profile_heat(const struct profile *profile, uint32_t block);

/* How one object is to be cut. */
struct cut_plan {
	GPtrArray *profiles;
	GHashTable *bound_symbols; /* those that executed code may call through the GOT; interned */
};

/* Takes over `profiles`. */
struct cut_plan *cut_plan_new(GPtrArray *profiles);
void cut_plan_free(struct cut_plan *plan);
DEFINE_OWNED(cut_plan)
