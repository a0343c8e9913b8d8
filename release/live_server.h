/* Finds a running server's processes and threads. Nothing here affects them. */
#pragma once

#include "common/process.h"

/* `server` is a process id, or the path of a file that holds one. 0, with `error` set, unless it runs. */
pid_t live_server_find(const char *server, GError **error);

/* A GArray of struct process: `root` and then its descendants, but for this process and its own. Empty once
 * `root` has ended. */
GArray *live_server_list_processes(pid_t root);

/* A GArray of pid_t. */
GArray *live_server_list_threads(const GArray *processes);
