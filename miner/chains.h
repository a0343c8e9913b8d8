/* Orders the units of each group along their most frequent transitions, so that code which runs in sequence
 * shares cache lines (Pettis and Hansen, 1990). */
#pragma once

#include "miner/program.h"

/* Appends the grouped units to `order`, group 1 first. A unit larger than a page ends its group. */
void chains_append_groups(const struct program *program, uint32_t page_bytes, GPtrArray *order);
