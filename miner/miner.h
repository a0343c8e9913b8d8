/* Traces in, an order of units out. The same input always gives the same order. */
#pragma once

#include "miner/program.h"

/* Sets every unit's tier and group, and returns the units to move, placed: the serving groups, hottest
 * first; other executed code; then unseen code that is likely to run. The array borrows its units. */
GPtrArray *miner_lay_out(struct program *program, uint32_t page_bytes);
