/* Which requests share a connection. */
#pragma once

#include "replay/log_sample.h"

/* Takes struct sampled_request. Returns the visits in the order that they begin: each is a GPtrArray of the
 * struct request that one connection carries, borrowed from the sample. */
GPtrArray *visits_plan(const GPtrArray *requests);
