/* Holds back the processes of a stage, which must be a child of this process that has not been reaped.
 * No other process is affected, even if it takes over the id of one that has ended. */
#pragma once

#include <stdint.h>
#include <sys/types.h>

/* Gives the lowest priority to the sessions that the stage and its descendants have started. */
void restrain_sessions(pid_t stage);

/* Stops the stage and the processes of its jobs, and returns once they run again. */
void restrain_for(pid_t stage, int64_t duration_us);
