/* An earlier layout, carried over to a source that has changed since. Annealing anew would move everything.
 */
#pragma once

#include "common/layout.h"
#include "miner/program.h"

/* Appends the serving units that `earlier` grouped to `grouped`, in their groups and order. What no longer
 * fits its page goes to a new page close by. Tiers must be set. */
void keep_groups(const struct program *program, const struct layout *earlier, uint32_t page_bytes,
		 GPtrArray *grouped);
