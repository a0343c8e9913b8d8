/* Independent tasks on every core. */
#pragma once

#include <glib.h>

/* Calls `run(task, shared)` for each of the `count` elements of `tasks`, and returns when all are done. */
void parallel_run(GFunc run, void *tasks, size_t count, size_t task_bytes, void *shared);
