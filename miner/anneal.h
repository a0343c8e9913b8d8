/* Improves a grouping by simulated annealing: items move and swap between pages, to cut the number of
 * pages that the windows touch. The cost is linear in the number of items, and the seed is fixed. */
#pragma once

#include "miner/cluster.h"

/* Changes the items' pages. A page may end up empty. */
void anneal_items(GArray *items, uint32_t page_count, uint32_t page_bytes,
		  const struct neighbours *neighbours);
