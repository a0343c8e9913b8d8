/* Samples where threads run in user space, by the kernel's CPU clock, which needs no hardware counter. */
#pragma once

#include <glib.h>
#include <stdint.h>
#include <sys/types.h>

/* What to tell a user who is refused. */
#define SAMPLING_ADVICE                                                                     \
	"Run as root; or as the user of all the server's processes, with the sysctl "       \
	"kernel.perf_event_paranoid at 2 or less; or with CAP_PERFMON and CAP_SYS_PTRACE. " \
	"A container must also allow the system call perf_event_open."

enum { SAMPLING_BURST_US = 10000 };

struct code_sample {
	uint64_t address;
	pid_t process;
};

/* Samples `threads`, a GArray of pid_t, and whatever they start meanwhile, for SAMPLING_BURST_US. Returns a
 * GArray of struct code_sample; or NULL, with an `error` that says what to allow, if the kernel refuses.
 *
 * An event slows each context switch of its thread: by microseconds in a virtual machine, whatever the rate
 * of sampling, and a little even while it is disabled. So a burst is short and dense, no event outlasts it,
 * and nearly all the time should lie between bursts. */
GArray *sampling_take_burst(const GArray *threads, GError **error);
