#include "common/process.h"

#include "common/diag.h"
#include "common/each.h"
#include "common/files.h"

#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

enum { SIGNAL_STATUS_BASE = 128, STAT_PARENT = 1, STAT_USER_TICKS = 11, STAT_SYSTEM_TICKS = 12 };

GPtrArray *arguments_new(void)
{
	return g_ptr_array_new_null_terminated(16, g_free, TRUE);
}

void arguments_add(GPtrArray *arguments, ...)
{
	va_list more;

	va_start(more, arguments);
	for (const char *argument = NULL; (argument = va_arg(more, const char *));)
		g_ptr_array_add(arguments, g_strdup(argument));
	va_end(more);
}

void arguments_add_all(GPtrArray *arguments, const GPtrArray *more)
{
	FOR_EACH_POINTER (char, argument, more)
		arguments_add(arguments, argument, NULL);
}

void environment_append(const char *name, const char *value)
{
	const char *old = g_getenv(name);
	g_autofree char *joined = old && *old ? g_strconcat(old, ":", value, NULL) : g_strdup(value);

	g_setenv(name, joined, TRUE);
}

int process_exit_status(int wait_status)
{
	return WIFEXITED(wait_status) ? WEXITSTATUS(wait_status) : SIGNAL_STATUS_BASE + WTERMSIG(wait_status);
}

int process_run(const GPtrArray *arguments, const char *folder, char **output, char **diagnostics)
{
	/* Descriptors stay open because make's job server reaches the compiler through them. */
	GSpawnFlags flags = G_SPAWN_SEARCH_PATH | G_SPAWN_LEAVE_DESCRIPTORS_OPEN |
			    G_SPAWN_CHILD_INHERITS_STDIN | G_SPAWN_CLOEXEC_PIPES;
	g_autoptr(GError) error = NULL;
	int status = 0;

	if (!g_spawn_sync(folder, (char **)arguments->pdata, NULL, flags, NULL, NULL, output, diagnostics,
			  &status, &error))
		die("%s", error->message);
	return process_exit_status(status);
}

bool process_read(pid_t id, struct process *process)
{
	g_autofree char *path = g_strdup_printf("/proc/%d/stat", id);
	g_autoptr(GBytes) bytes = file_read(path);
	/* The program's name comes first and may hold any character. */
	const char *name_end = bytes ? strrchr(g_bytes_get_data(bytes, NULL), ')') : NULL;

	if (!name_end)
		return false;

	g_auto(GStrv) fields = g_strsplit(name_end + 2, " ", STAT_SYSTEM_TICKS + 2);

	if (g_strv_length(fields) <= STAT_SYSTEM_TICKS)
		return false;
	*process = (struct process){
		.id = id,
		.parent = (pid_t)strtol(fields[STAT_PARENT], NULL, 10),
		.state = fields[0][0],
		.cpu_ticks = strtoull(fields[STAT_USER_TICKS], NULL, 10) +
			     strtoull(fields[STAT_SYSTEM_TICKS], NULL, 10),
	};
	return true;
}

bool process_descends_from(pid_t id, pid_t ancestor)
{
	for (struct process process; id > 1 && process_read(id, &process); id = process.parent)
		if (process.parent == ancestor)
			return true;
	return false;
}

GArray *process_descendants(pid_t ancestor)
{
	GArray *descendants = g_array_new(FALSE, FALSE, sizeof(struct process));
	g_autoptr(GPtrArray) entries = folder_list("/proc");

	FOR_EACH_POINTER (char, entry, entries) {
		pid_t id = (pid_t)strtol(entry + strlen("/proc/"), NULL, 10);
		struct process process;

		if (process_descends_from(id, ancestor) && process_read(id, &process))
			g_array_append_val(descendants, process);
	}
	return descendants;
}
