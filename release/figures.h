/* What the trials of two builds say about their costs, and whether a difference is more than noise. */
#pragma once

#include "common/json.h"

#include <glib.h>
#include <stdbool.h>

/* Takes struct trial. Returns the "figures" of docs/verify.md, without those that were not measured. */
json_t *figures_compare(const GArray *trials);

/* Whether something is better, and CPU time is not worse. */
bool figures_show_gain(const json_t *figures);
