/* A user's command, run under a supervisor at the root of one of the project's trees. Every process that
 * it starts is stopped by job_free(), or when Slicer exits or is killed. */
#pragma once

#include "driver/project.h"
#include "driver/supervisor.h"

struct job {
	pid_t supervisor;
	int socket;
	int status; /* the command's, as a shell reports it; JOB_RUNNING until it exits */
	char *log;  /* or NULL */
};

enum { JOB_RUNNING = -1 };

struct job_options {
	enum tree tree;
	const char *hook_folder; /* makes it a build; see struct sandbox */
	const char *log_name;    /* output goes to .slicer/logs/NAME.log; with NULL, to our stderr */
	bool is_counted;         /* its usage includes the hardware's counters */
};

struct job *job_start(const struct project *project, const struct job_options *options,
		      char *const *arguments);
struct job *job_start_shell(const struct project *project, const struct job_options *options,
			    const char *command);

/* Waits up to `timeout_ms` (-1: for ever) for the command itself, and tells whether it has exited. */
bool job_wait(struct job *job, int timeout_ms);

/* Whether the command, or anything that it started, still runs. */
bool job_has_processes(const struct job *job);

/* The last lines of the log and its path, to follow an error message; "" if it is empty. */
char *job_log_tail(const struct job *job);

/* Stops all its processes, and returns what they used. Only job_free() may follow. */
struct job_usage job_stop(struct job *job);

void job_free(struct job *job);
DEFINE_OWNED(job)

/* Whether jobs get their tree mounted over the source. */
bool jobs_are_mounted(const struct project *project);
