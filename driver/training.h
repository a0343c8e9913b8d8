/* One training run: the traced server is started, given traffic and stopped, and its traces are stored. */
#pragma once

#include "driver/project.h"

enum { DEFAULT_BUDGET_EVENTS = 128 << 20, DEFAULT_START_TIMEOUT_S = 120 };

struct training_options {
	const char *start; /* the shell command that starts the server; NULL for none */
	int start_timeout_s;
	int64_t budget_events;
	/* Whether the server takes traffic yet. With NULL, any listening socket of the server's will do. */
	bool (*accepts)(void *data);
	void *accepts_data;
};

struct training_summary {
	uint64_t kept_events, skipped_events, lost_events; /* as in struct run */
	uint32_t file_count, function_count, serving_function_count;
};

struct training;

/* Returns once the server is ready, with the serving phase begun. Dies if it exits or is never ready. */
struct training *training_begin(struct project *project, const struct training_options *options);

/* Runs a NULL-terminated command at the root of the traced tree, and returns its exit status. */
int training_run(struct training *training, char *const *arguments);

/* Stops the server and dies, adding the end of its output to `message`. Nothing is stored. */
G_NORETURN void training_fail(struct training *training, const char *message);

/* Stops the server, adds the run to the project's store and frees `training`. Dies if the traffic left no
 * trace. The caller commits. */
struct training_summary training_finish(struct training *training);
