/* The kernel's performance counters. Many machines, virtual ones above all, have only the clock. */
#pragma once

#include <stdint.h>

enum counter {
	COUNTER_CPU_NS,
	COUNTER_CYCLES,
	COUNTER_INSTRUCTIONS,
	COUNTER_L1I_MISSES,
	COUNTER_ITLB_MISSES,
	COUNTERS
};

/* Counts in the processes that the caller starts from now on, each from its exec. But for the clock, only
 * user code counts. Returns a descriptor, or -1 if the counter is missing or denied. */
int counter_open_for_children(enum counter counter);

/* Scaled up for the time that the counter had to share its register. 0 for the descriptor -1. */
uint64_t counter_read(int descriptor);
