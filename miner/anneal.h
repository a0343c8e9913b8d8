/* Improves a grouping by simulated annealing: items move and swap between pages, to cut the number of
 * pages that the windows touch. The cost is linear in the number of items. */
#pragma once

#include "miner/cluster.h"

struct schedule {
	double temperature; /* at the start, in windows that touch one page more */
	uint32_t moves_per_item;
	uint32_t seed;
};

/* Changes the items' pages. A page may end up empty. */
void anneal_items(GArray *items, uint32_t page_count, uint32_t page_bytes,
		  const struct neighbours *neighbours, const struct schedule *schedule);
