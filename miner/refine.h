/* Improves a grouping against the faults themselves.
 *
 * Windows cannot tell that a request which needs 9 pages faults all the way round a memory of 8, and that
 * one page less would end it. So the traces are replayed over the grouping. Each return to a page has a
 * distance: the number of pages touched since (Mattson et al., 1970). The stretches whose distance lies
 * where a page less would remove the largest share of the faults become windows, the grouping is annealed
 * again, and the result is kept if the replay finds it better. Each round takes two passes over a bounded
 * sample of the traces. */
#pragma once

#include "miner/cluster.h"

/* Sets the items' pages, and returns how many there are; some may be empty. It starts from each of the two
 * first groupings (see cluster.h), and goes on with the better. The items' signatures change. */
uint32_t refine_items(const struct program *program, GArray *items, uint32_t page_bytes);
