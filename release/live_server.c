#include "release/live_server.h"

#include "common/diag.h"
#include "common/each.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool read_living(pid_t id, struct process *process)
{
	return process_read(id, process) && process->state != 'Z';
}

/* Only the first line counts: PostgreSQL's file has more. */
static char *read_id_text(const char *server, GError **error)
{
	char *text = NULL;

	if (server[strspn(server, "0123456789")] == '\0')
		return g_strdup(server);
	if (!g_file_get_contents(server, &text, NULL, NULL)) {
		g_set_error(error, SLICER_ERROR, 0, "'%s' is neither a process id nor a readable file",
			    server);
		return NULL;
	}
	return g_strstrip(g_strdelimit(text, "\n", '\0'));
}

pid_t live_server_find(const char *server, GError **error)
{
	g_autofree char *text = read_id_text(server, error);
	guint64 id = 0;

	if (!text)
		return 0;
	if (!g_ascii_string_to_unsigned(text, 10, 1, G_MAXINT, &id, NULL))
		g_set_error(error, SLICER_ERROR, 0, "'%s' gives no process id", server);
	else if (!read_living((pid_t)id, &(struct process){0}))
		g_set_error(error, SLICER_ERROR, 0, "there is no process %s", text);
	else
		return (pid_t)id;
	return 0;
}

GArray *live_server_list_processes(pid_t root)
{
	GArray *processes = g_array_new(FALSE, FALSE, sizeof(struct process));
	struct process first;

	if (!read_living(root, &first))
		return processes;

	g_autoptr(GArray) descendants = process_descendants(root);
	g_autoptr(GHashTable) members = g_hash_table_new(NULL, NULL);

	g_array_append_val(processes, first);
	g_hash_table_add(members, GINT_TO_POINTER(root));
	FOR_EACH (struct process, process, descendants) {
		if (process->id == getpid() ||
		    !g_hash_table_contains(members, GINT_TO_POINTER(process->parent)))
			continue;
		g_hash_table_add(members, GINT_TO_POINTER(process->id));
		g_array_append_val(processes, *process);
	}
	return processes;
}

GArray *live_server_list_threads(const GArray *processes)
{
	GArray *threads = g_array_new(FALSE, FALSE, sizeof(pid_t));

	FOR_EACH (struct process, process, processes) {
		g_autofree char *path = g_strdup_printf("/proc/%d/task", process->id);
		g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);

		for (const char *name = NULL; folder && (name = g_dir_read_name(folder));)
			g_array_append_vals(threads, &(pid_t){(pid_t)strtol(name, NULL, 10)}, 1);
	}
	return threads;
}
