/* How much of a program's code is in memory. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

/* Of the executable mappings of the files that `is_wanted` accepts. */
struct residency {
	uint64_t resident_kib;
	uint64_t proportional_kib; /* each page is divided among the processes that map it, so these add up */
};

/* Zeros if the process has gone or may not be read. */
struct residency residency_read(pid_t process, bool (*is_wanted)(const char *path, const void *data),
				const void *data);
