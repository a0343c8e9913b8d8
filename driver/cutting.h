/* Block grain's part in mining: cuts the objects that training reached, to learn their slices' sizes. */
#pragma once

#include "driver/project.h"

/* Replaces the units of those records among `objects` that `profiles` name, and writes a plan for each.
 * A slice's plain address is left as an offset into its function. */
void cutting_run(const struct project *project, const GPtrArray *objects, const GPtrArray *profiles);
