/* Argument vectors, short-lived subprocesses, and the process tree. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

/* An array that owns copies of its strings, and whose `pdata` always ends in NULL. */
GPtrArray *arguments_new(void);
void arguments_add(GPtrArray *arguments, ...) G_GNUC_NULL_TERMINATED;
void arguments_add_all(GPtrArray *arguments, const GPtrArray *more);

/* Runs a command in `folder` (NULL: here) and returns its status as a shell would.
 * Its stdout and stderr are captured where a pointer is given, and are ours otherwise. */
int process_run(const GPtrArray *arguments, const char *folder, char **output, char **diagnostics);

/* Adds to a colon-separated variable of this process. */
void environment_append(const char *name, const char *value);

/* A shell reports death by a signal as this plus the signal. */
enum { SIGNAL_STATUS_BASE = 128 };

/* What a shell would report for a waitpid() status. */
int process_exit_status(int wait_status);

/* The CPU time that this process has used. */
int64_t process_cpu_us(void);

struct usage {
	guint64 user_ticks, system_ticks, minor_faults, major_faults;
};

struct process {
	pid_t id, parent, session;
	char state; /* as in proc(5): R running, S sleeping, Z dead */
	guint64 cpu_ticks;
	struct usage usage; /* with that of the children that it has reaped */
};

/* False if there is no such process. */
bool process_read(pid_t id, struct process *process);
/* The same for one thread. */
bool thread_read(pid_t id, struct process *thread);
bool process_descends_from(pid_t id, pid_t ancestor);
/* A GArray of struct process: the living children of `ancestor`, their children, and so on. Each comes
 * after its parent. */
GArray *process_descendants(pid_t ancestor);
