#include "common/process.h"

#include "common/diag.h"
#include "common/each.h"
#include "common/files.h"

#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>

/* The fields of /proc/ID/stat, counted from the state. A child's figures are added once it is reaped. */
enum {
	STAT_PARENT = 1,
	STAT_SESSION = 3,
	STAT_MINOR_FAULTS = 7,
	STAT_CHILD_MINOR_FAULTS,
	STAT_MAJOR_FAULTS,
	STAT_CHILD_MAJOR_FAULTS,
	STAT_USER_TICKS,
	STAT_SYSTEM_TICKS,
	STAT_CHILD_USER_TICKS,
	STAT_CHILD_SYSTEM_TICKS,
	STAT_FIELDS,
};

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

int64_t process_cpu_us(void)
{
	return (int64_t)clock() * G_USEC_PER_SEC / CLOCKS_PER_SEC;
}

static bool read_stat(const char *path, pid_t id, struct process *process)
{
	g_autoptr(GBytes) bytes = file_read(path);
	/* The program's name comes first and may hold any character. */
	char *name_end = bytes ? strrchr(g_bytes_get_data(bytes, NULL), ')') : NULL;
	guint64 fields[STAT_FIELDS] = {0};

	if (!name_end || strlen(name_end) < strlen(") R"))
		return false;

	char *cursor = name_end + strlen(") R");

	for (int i = STAT_PARENT; i < STAT_FIELDS; i++)
		fields[i] = strtoull(cursor, &cursor, 10);
	*process = (struct process){
		.id = id,
		.parent = (pid_t)fields[STAT_PARENT],
		.session = (pid_t)fields[STAT_SESSION],
		.state = name_end[2],
		.cpu_ticks = fields[STAT_USER_TICKS] + fields[STAT_SYSTEM_TICKS],
		.usage = {fields[STAT_USER_TICKS] + fields[STAT_CHILD_USER_TICKS],
			  fields[STAT_SYSTEM_TICKS] + fields[STAT_CHILD_SYSTEM_TICKS],
			  fields[STAT_MINOR_FAULTS] + fields[STAT_CHILD_MINOR_FAULTS],
			  fields[STAT_MAJOR_FAULTS] + fields[STAT_CHILD_MAJOR_FAULTS]},
	};
	return true;
}

bool process_read(pid_t id, struct process *process)
{
	g_autofree char *path = g_strdup_printf("/proc/%d/stat", id);

	return read_stat(path, id, process);
}

bool thread_read(pid_t id, struct process *thread)
{
	g_autofree char *path = g_strdup_printf("/proc/%d/task/%d/stat", id, id);

	return read_stat(path, id, thread);
}

bool process_descends_from(pid_t id, pid_t ancestor)
{
	for (struct process process; id > 1 && process_read(id, &process); id = process.parent)
		if (process.parent == ancestor)
			return true;
	return false;
}

static GArray *list_processes(void)
{
	GArray *processes = g_array_new(FALSE, FALSE, sizeof(struct process));
	g_autoptr(GPtrArray) entries = folder_list("/proc");

	FOR_EACH_POINTER (char, entry, entries) {
		pid_t id = (pid_t)strtol(entry + strlen("/proc/"), NULL, 10);
		struct process process;

		if (id && process_read(id, &process))
			g_array_append_val(processes, process);
	}
	return processes;
}

static void add_descendants(GArray *descendants, const GArray *processes, pid_t parent)
{
	FOR_EACH (struct process, process, processes) {
		if (process->parent != parent)
			continue;
		g_array_append_val(descendants, *process);
		/* An id that was reused during the listing could otherwise close a loop. */
		process->parent = -1;
		add_descendants(descendants, processes, process->id);
	}
}

GArray *process_descendants(pid_t ancestor)
{
	GArray *descendants = g_array_new(FALSE, FALSE, sizeof(struct process));
	g_autoptr(GArray) processes = list_processes();

	add_descendants(descendants, processes, ancestor);
	return descendants;
}
