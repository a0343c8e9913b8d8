/* How much of the training no longer describes the source. */
#pragma once

#include "common/profile.h"
#include "common/trace.h"

/* The share of the runs' events that fell in functions which are gone, or which no run saw as they are now.
 * `units` are the plain build's at function grain; `profiles` have been through the splitter at block grain.
 * The other is NULL. */
double stale_share(const GPtrArray *runs, const GPtrArray *units, const GPtrArray *profiles);
