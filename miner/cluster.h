/* A first grouping: merges the items whose windows are most alike, for as long as they fit a page.
 *
 * Likeness is Jaccard's index. If a is in the windows {1,2,3}, b in {1,2} and c in {3,4}, then a and b
 * (2/3) merge before a and c (1/4). Each item is compared with a fixed number of others, so the cost grows
 * as n log n. */
#pragma once

#include "miner/windows.h"

enum { NEIGHBOURS = 8 };

/* The items most like one item. Where there are too few, the item itself fills the list. */
struct neighbours {
	uint32_t items[NEIGHBOURS];
};

/* Sets each item's page, numbering from 0, and returns the number of pages. Fills in `neighbours`, which
 * has an element for each item. */
uint32_t cluster_items(GArray *items, uint32_t page_bytes, struct neighbours *neighbours);

/* Another first grouping: fills page after page with the items that the most long windows hold. Merging by
 * likeness tops hot pages up with cooler code, and so may spread what every request runs over a page or two
 * more than it needs. Returns the number of pages. */
uint32_t cluster_by_presence(GArray *items, uint32_t page_bytes);
