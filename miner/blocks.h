/* Reads block-grain traces: first for the heat of each function's blocks, and again, once the functions
 * are cut, for the units that ran. */
#pragma once

#include "common/profile.h"
#include "miner/program.h"

/* A profile for each function that the runs reached, in an array that owns them. An object that is linked
 * into several files is cut one way, so their counts add up. */
GPtrArray *blocks_profile(const GPtrArray *runs);

/* Hits in files other than `programs` are passed over. For `share`, see stretches.h. */
void blocks_read(const GPtrArray *runs, double share, const GPtrArray *profiles, const GPtrArray *programs);
