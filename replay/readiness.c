#include "replay/readiness.h"

#include "common/each.h"
#include "common/files.h"
#include "common/process.h"

/* The kernel's tables of sockets, as proc(5) lays them out. */
static const struct {
	const char *path, *listening_pattern;
} tables[] = {
	{"/proc/net/tcp", "^ *\\d+: \\S+ \\S+ 0A(?: +\\S+){5} +(\\d+)"},
	{"/proc/net/tcp6", "^ *\\d+: \\S+ \\S+ 0A(?: +\\S+){5} +(\\d+)"},
	{"/proc/net/unix", "^\\S+ \\S+ \\S+ 00010000 \\S+ \\S+ +(\\d+)"},
};

/* As a descriptor's link names them. */
static GHashTable *list_listening_sockets(void)
{
	GHashTable *sockets = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

	for (size_t i = 0; i < G_N_ELEMENTS(tables); i++) {
		g_autoptr(GBytes) table = file_read(tables[i].path);
		g_autoptr(GRegex) pattern =
			g_regex_new(tables[i].listening_pattern, G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
		g_autoptr(GMatchInfo) match = NULL;

		g_regex_match(pattern, table ? g_bytes_get_data(table, NULL) : "", 0, &match);
		for (; g_match_info_matches(match); g_match_info_next(match, NULL))
			g_hash_table_add(sockets,
					 g_match_info_expand_references(match, "socket:[\\1]", NULL));
	}
	return sockets;
}

/* The tables are slow to read, so `*sockets` is filled in only once a process has any socket. */
static bool holds_any(pid_t process, GHashTable **sockets)
{
	g_autofree char *folder = g_strdup_printf("/proc/%d/fd", process);
	g_autoptr(GDir) descriptors = g_dir_open(folder, 0, NULL);

	for (const char *name = NULL; descriptors && (name = g_dir_read_name(descriptors));) {
		g_autofree char *path = g_build_filename(folder, name, NULL);
		g_autofree char *target = g_file_read_link(path, NULL);

		if (!target || !g_str_has_prefix(target, "socket:"))
			continue;
		*sockets = *sockets ?: list_listening_sockets();
		if (g_hash_table_contains(*sockets, target))
			return true;
	}
	return false;
}

struct server_state readiness_poll(struct readiness *readiness)
{
	g_autoptr(GArray) processes = process_descendants(readiness->ancestor);
	g_autoptr(GHashTable) sockets = NULL;
	struct server_state state = {0};
	gint64 now_us = g_get_monotonic_time();
	guint64 activity = 1;

	FOR_EACH (struct process, process, processes) {
		activity += (guint64)process->id + process->cpu_ticks;
		if (process->state == 'R' || process->state == 'D')
			readiness->active_at_us = now_us;
		state.listens = state.listens || holds_any(process->id, &sockets);
	}
	if (activity != readiness->activity)
		readiness->active_at_us = now_us;
	readiness->activity = activity;
	state.quiet_us = now_us - readiness->active_at_us;
	return state;
}
