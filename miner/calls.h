/* Reads function-grain traces: follows each thread's calls and returns, and touches the units that ran. */
#pragma once

#include "miner/program.h"

/* Hits in files other than `programs` are passed over. For `share`, see stretches.h. */
void calls_read(const GPtrArray *runs, double share, const GPtrArray *programs);
