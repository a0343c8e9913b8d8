/* Traces in, an order of units out. The same input always gives the same order. */
#pragma once

#include "common/layout.h"
#include "miner/program.h"

/* Sets every unit's tier and group, and returns the units to move, placed: the serving groups, hottest
 * first; other executed code; then unseen code that is likely to run. The array borrows its units.
 * An `earlier` layout, unless NULL, is kept as far as the code allows. */
GPtrArray *miner_lay_out(struct program *program, const struct layout *earlier, uint32_t page_bytes);
