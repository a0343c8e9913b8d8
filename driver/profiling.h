/* Training the compiler's own profile-guided optimization. */
#pragma once

#include "driver/session.h"

/* Where the profiling tree's programs are to count: a new name under the temporary folder. */
char *profiling_choose_folder(void);

/* Puts the profiling tree through the workload and keeps its counts, unless that has been done since it was
 * built. The log is as for training_run(). Dies if the workload fails or counts nothing. */
void profiling_run(const struct project *project, const struct workload *workload, const char *log_name);

/* A value that changes with the counts; 0 if there are none. */
uint64_t profiling_key(const struct project *project);
