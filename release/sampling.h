/* Samples where threads run in user space, by the kernel's CPU clock, which needs no hardware counter. */
#pragma once

#include "common/cleanup.h"

#include <stdint.h>
#include <sys/types.h>

struct code_sample {
	uint64_t address;
	pid_t process;
};

struct sampling;

/* Covers `threads`, a GArray of pid_t, and every thread and process that they go on to start. NULL, with an
 * `error` that says what to allow, if the kernel refuses. */
struct sampling *sampling_new(const GArray *threads, GError **error);
void sampling_free(struct sampling *sampling);
DEFINE_OWNED(sampling)

enum { SAMPLING_BURST_US = 50000 };

/* Samples for SAMPLING_BURST_US, and returns a GArray of struct code_sample. Sampling slows every context
 * switch of the threads, so most of the time should lie between bursts. */
GArray *sampling_take_burst(struct sampling *sampling);
