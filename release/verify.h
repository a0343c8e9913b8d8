/* Proves that the optimized tree answers as the plain one does, and measures what it gains. */
#pragma once

#include "common/json.h"
#include "driver/session.h"

/* Returns the verdict of docs/verify.md, and saves it. Dies if the trees are not ready or the plain one
 * fails. A limit on the traffic's duration is lifted, since every run must answer the same requests. */
json_t *verify_run(const struct project *project, struct workload *workload, int64_t rounds);

/* A message if the plain tree crashes under the workload; NULL if it works, or fails in another way. */
char *verify_find_plain_crash(const struct project *project, const struct workload *workload);
