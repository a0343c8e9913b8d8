/* Spreads hot code over the instruction cache.
 *
 * A line's place in the first-level cache is its offset within 4 KiB. If every page began with its hottest
 * code, all of that would compete for the same few places. So each group's order is rotated to where the
 * hotter groups have left the most room. */
#pragma once

#include "common/unit.h"

/* `grouped` holds the groups' units, hottest group first. A unit larger than a page still ends its group. */
void stagger_groups(GPtrArray *grouped, uint32_t page_bytes);
