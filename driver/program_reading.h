/* From a tree's records and the stored runs to what the miner works on. */
#pragma once

#include "driver/project.h"

/* The linked files that `runs` reached, as an array that owns its struct program. At block grain the plain
 * tree is cut anew, which writes its cut plans, and the optimized one is taken as it was cut. Sets `stale` as
 * stale_share() does. */
GPtrArray *programs_read(const struct project *project, enum tree tree, const GPtrArray *runs, double share,
			 double *stale);
