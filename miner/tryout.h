/* Tries a grouping on a bounded sample of the traces, and turns the stretches that fault into windows. */
#pragma once

#include "miner/windows.h"

/* What every tryout of one program shares. */
struct course {
	GArray *touches;            /* item indexes */
	uint32_t smallest, largest; /* the sizes of memory that count, in pages */
	uint32_t page_count;
};

struct tryout {
	const struct course *course;
	GArray *items;
	uint32_t *distances; /* by touch; see recency.h */
	double *faults;      /* by size of memory */
};

/* `packed_pages` is how many pages the items fill. The caller frees `touches`. */
struct course course_plan(const struct program *program, const GArray *items, uint32_t packed_pages,
			  uint32_t page_count);

/* Borrows the course, and takes over the items. */
struct tryout tryout_begin(const struct course *course, GArray *items);
void tryout_end(const struct tryout *tryout);

/* The sum of the logarithms of the faults, over the sizes of memory that count. */
double tryout_run(const struct tryout *tryout);

/* Replaces half of the windows that do not last, by turns, with returns from the latest run. The other half
 * steadies the search. */
void tryout_resample(const struct tryout *tryout, uint32_t turn);
