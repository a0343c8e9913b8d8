/* Block grain's part in a build: from the compiler's assembly to the object of the tree being built. */
#pragma once

#include "driver/steps.h"

/* The kind of cache entry that holds a base object's assembly for the miner. */
#define BLOCKS_TO_MEASURE "measured"

/* Dies unless the compiler's target is one that block grain can read. */
void blocks_require_target(const struct toolchain *toolchain);

/* Notes in a plain object's record what the miner needs to cut it: its assembly, and how to assemble. */
void blocks_remember(struct compilation *work, GBytes *assembly);

/* Assembles with the functions cut. */
bool blocks_make_cut(struct compilation *work, GBytes *assembly, const struct cut_plan *plan,
		     bool keeps_debug);

/* Assembles with tracers, cut, or as it is: whichever the grain and the tree call for. */
bool blocks_make_object(struct compilation *work, GBytes *assembly);
