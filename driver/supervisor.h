/* The process that stands between Slicer and a user's command. It adopts whatever the command leaves
 * behind, and stops it all when Slicer says so or dies. driver/job.h is the other end. */
#pragma once

#include "common/counters.h"

/* Of all the processes that a command started. It is the last thing sent. */
struct job_usage {
	uint64_t counters[COUNTERS]; /* 0 where there is none; CPU time is always known */
	uint64_t major_faults, minor_faults;
};

/* In the state folder. Every supervisor holds a shared lock on it. */
#define JOBS_LOCK "jobs.lock"

/* Carries the command's exit status, one byte, to Slicer. Its end of file is the order to stop. */
enum { SUPERVISOR_SOCKET = 3 };

/* `arguments`: TREE SOURCE STATE SCRATCH FLAGS PROGRAM ARG..., after struct sandbox. FLAGS holds "m" for a
 * mount, "b" for a build and "c" for performance counters. */
int supervisor_main(char **arguments);
