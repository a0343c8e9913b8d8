/* Samples windows of the serving traces. A call graph misses code that runs together without calling each
 * other; a window, the set of units that one stretch of a trace touches, sees it.
 *
 * A memory of N pages faults about N times in each stretch that touches N pages, so the fewer pages a
 * window spans, the longer such a stretch lasts. Windows are cut at several footprints, from a small share
 * of the serving code to most of it, because the layout must suit any size of memory or cache. */
#pragma once

#include "miner/program.h"

/* Bit W of a signature tells whether a unit is in window W. */
enum { FOOTPRINTS = 6, FOOTPRINT_WORDS = 16, SIGNATURE_WORDS = FOOTPRINTS * FOOTPRINT_WORDS };

/* The first words of each footprint keep their windows for good; refinement replaces the others. */
enum { LASTING_WORDS = 6 };

struct signature {
	_Alignas(64) uint64_t words[SIGNATURE_WORDS];
};

/* A serving unit, as the grouping sees it. */
struct item {
	struct unit *unit;
	uint32_t unit_index;   /* in the program */
	uint32_t size_bytes;   /* of a page that it takes up, alignment included */
	bool is_large;         /* it runs on into pages of its own, so it must end its group */
	uint32_t long_windows; /* how many windows of the three largest footprints hold it */
	uint32_t page;
	struct signature *signature; /* owned by the array of items */
};

/* The units that are in at least one window, as a GArray of struct item. */
GArray *windows_sample(const struct program *program, uint32_t page_bytes);

/* With signatures of its own. */
GArray *items_copy(const GArray *items);

/* How many windows hold both. */
uint32_t windows_count_shared(const struct signature *a, const struct signature *b);

/* How many short windows hold both: those of the first two footprints, the nearest in size to a cache. */
uint32_t windows_count_short(const struct signature *a, const struct signature *b);
