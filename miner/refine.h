/* Improves a grouping against the faults themselves.
 *
 * Windows cannot tell that a request which needs 9 pages faults all the way round a memory of 8, and that
 * one page less would end it. So the grouping is tried on the traces (see tryout.h). The stretches where a
 * page less would remove the largest share of the faults become windows, the grouping is annealed again, and
 * the result is kept if the next tryout finds it better. */
#pragma once

#include "miner/cluster.h"

/* Sets the items' pages, and returns how many there are; some may be empty. Two searches run side by side,
 * one from each first grouping (see cluster.h); halfway, both go on from the better. The items' signatures
 * change. */
uint32_t refine_items(const struct program *program, GArray *items, uint32_t page_bytes);
