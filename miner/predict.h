/* What a layout would cost on the training traffic, found without linking or running anything. */
#pragma once

#include "miner/program.h"

/* Faults are counted with room for a quarter, a half and three quarters of the floor. */
enum { MEMORY_SIZES = 3 };

struct cost {
	uint64_t pages; /* that hold serving code */
	uint64_t faults[MEMORY_SIZES];
};

struct prediction {
	uint64_t serving_bytes;
	uint64_t floor_pages; /* no layout of these units needs fewer */
	uint64_t memory_pages[MEMORY_SIZES];
	struct cost before, after;
};

/* Replays the bursts through memories that evict the least recently used page. A touch counts for every
 * page of its unit. The serving units must have been placed. */
struct prediction predict_cost(const struct program *program, uint32_t page_bytes);
