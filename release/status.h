/* What monitoring wants to know. It takes no lock and writes nothing. */
#pragma once

#include <jansson.h>
#include <stdint.h>

/* The result of `slicer status --json`; see docs/deploy.md. `max_age_s` is 0 for no limit. */
json_t *status_read(int64_t max_age_s);
