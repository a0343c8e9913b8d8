/* Orders the units of each group so that neighbours share cache lines to some purpose.
 *
 * A line that two units share saves a miss in every short window that holds both. So units are chained
 * greedily (Pettis and Hansen, 1990) by the number of such windows, with a bonus for the direction in which
 * control usually passes, since processors fetch ahead. */
#pragma once

#include "miner/windows.h"

/* Appends the items' units to `order`, group 1 first. A unit larger than a page ends its group. */
void chains_append_groups(const struct program *program, const GArray *items, GPtrArray *order);
