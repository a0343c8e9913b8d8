/* How hot each page of a file's code is, in the plain build or under its layout. */
#pragma once

#include "common/layout.h"

struct mapped_page {
	enum tier tier;   /* the warmest of the units on it; TIER_UNSEEN if the layout moves none of them */
	uint64_t touches; /* a unit's touches count for each of its pages, as in the miner's prediction */
};

/* These return struct mapped_page, by address. The plain map starts at the page of the layout's code_address,
 * and is empty if the layout has no plain addresses. */
GArray *page_map_before(const struct layout *layout, uint32_t page_bytes);
/* Starts at .text.slicer, and ends with as many pages as the code that is not moved would fill. */
GArray *page_map_after(const struct layout *layout, uint32_t page_bytes);

unsigned page_map_count_serving(const GArray *map);
