/* Fits hot code to the instruction cache.
 *
 * A line's place in the first-level cache is its offset within 4 KiB. If every page began with its hottest
 * code, all of that would compete for the same few places. So each group's order is rotated to where the
 * hotter groups have left the most room.
 *
 * An even spread is the worst of all when a request's code just overflows the cache, since every set then
 * thrashes. So where slices tell exactly which lines run, the hottest groups' rotations are also tried on
 * a model of the cache. */
#pragma once

#include "miner/program.h"

/* `grouped` holds the groups' units, hottest group first. A unit larger than a page still ends its group. */
void stagger_groups(const struct program *program, GPtrArray *grouped, uint32_t page_bytes);
