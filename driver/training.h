/* One training run: the traced server is started, given traffic and stopped, and its traces are stored. */
#pragma once

#include "driver/project.h"
#include "replay/traffic.h"

struct training_options {
	const char *start;   /* the shell command that starts the server; NULL for none */
	const char *command; /* the shell command that trains where there are no logs; or NULL */
	int64_t start_timeout_s, budget_events;
};

struct training_summary {
	uint64_t kept_events, skipped_events, lost_events; /* as in struct run */
	uint32_t file_count, function_count, serving_function_count;
};

/* Both add a run to the project's store, for the caller to commit. They die, with nothing stored, if the
 * server or the traffic fails or leaves no trace. */
struct training_summary training_replay(struct project *project, const struct training_options *options,
					const struct traffic *traffic, struct http_counts *counts);
/* `arguments` end with NULL, and run at the root of the traced tree. */
struct training_summary training_record(struct project *project, const struct training_options *options,
					char *const *arguments);
