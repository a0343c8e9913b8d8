/* Keeps the weekly job from hurting a live server on the same machine. */
#pragma once

#include "common/cleanup.h"

#include <stdint.h>
#include <sys/types.h>

enum { PROTECT_POLL_MS = 20 };

struct protector;

/* `server` is a process id, or the path of a file that holds one. It is only read about, never signalled.
 * Starts no thread. Dies if there is no such process. */
struct protector *protector_new(const char *server);
void protector_free(struct protector *protector);
DEFINE_OWNED(protector)

/* Gives the calling process, and all that it will start, the lowest priority for the CPU, the disk and
 * memory. The process leaves its session, so a terminal's signals no longer reach it. */
void protect_lower_priority(void);

/* Call every PROTECT_POLL_MS while the child `stage` runs. While the server suffers, it pauses that child and
 * the processes of its jobs for a short period, and returns once they run again. */
void protector_poll(struct protector *protector, pid_t stage);

int64_t protector_paused_ms(const struct protector *protector);
