/* One training run: the traced tree is put through the workload, and its traces are stored. */
#pragma once

#include "driver/session.h"

struct training_summary {
	uint64_t kept_events, skipped_events, lost_events; /* as in struct run */
	uint32_t file_count, function_count, serving_function_count;
	struct http_counts requests;
};

/* Adds a run to the project's store, for the caller to commit. Dies, with nothing stored, if the workload
 * fails or leaves no trace. The command's output goes to the log `log_name`, or with NULL to our stderr. With
 * PGO, the first training trains that too, and builds the traced tree. */
struct training_summary training_run(struct project *project, const struct workload *workload,
				     uint64_t budget_events, const char *log_name);
