/* What a layout would cost on the training traffic, found without linking or running anything. */
#pragma once

#include "miner/program.h"

/* Faults are counted at several sizes of memory. The headline ones are a quarter, a half and three quarters
 * of the floor. */
enum { CURVE_POINTS = 12, MEMORY_SIZES = 3 };

struct cost {
	uint64_t pages; /* that hold serving code */
	uint64_t faults[CURVE_POINTS];
};

struct prediction {
	uint64_t serving_bytes;
	uint64_t floor_pages;                /* no layout of these units needs fewer */
	uint64_t memory_pages[CURVE_POINTS]; /* ascending, and equal where the floor is low */
	struct cost before, after;
};

/* Replays the stretches through memories that evict the least recently used page. A touch counts for every
 * page of its unit. The serving units must have been placed. */
struct prediction predict_cost(const struct program *program, uint32_t page_bytes);

/* Where on the curve a headline size is. */
int predict_headline_point(int size);

/* The geometric mean of the faults at the headline sizes of `sizes`, in the newest run alone. With
 * `is_as_linked`, units are where their tree has them. */
double predict_fresh_faults(const struct program *program, const struct prediction *sizes,
			    uint32_t page_bytes, bool is_as_linked);
