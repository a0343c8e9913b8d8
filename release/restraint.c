#include "release/restraint.h"

#include "common/each.h"
#include "common/files.h"
#include "common/process.h"

#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/pidfd.h>
#include <unistd.h>

/* A descriptor of a process's folder stands for that process and never for a later one with its id, so
 * descent is checked after opening. Returns -1 if `id` is not, or no longer, the stage's. */
static int open_member(pid_t id, pid_t stage)
{
	g_autofree char *path = g_strdup_printf("/proc/%d", id);
	int folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	if (folder < 0 || id == stage || process_descends_from(id, stage))
		return folder;
	close(folder);
	return -1;
}

/* Under autogroup scheduling, sessions share the CPU equally whatever their processes' priorities. Without
 * privilege the kernel accepts ten changes a second; one that it refuses is made on a later call. */
static void lower_session(pid_t member, pid_t stage)
{
	g_autofree char *path = g_strdup_printf("/proc/%d/autogroup", member);
	g_autoptr(GBytes) state = file_read(path);

	if (!state || g_str_has_suffix(g_bytes_get_data(state, NULL), " nice 19\n"))
		return;

	int folder = open_member(member, stage), file = openat(folder, "autogroup", O_WRONLY | O_CLOEXEC);

	if (file >= 0) {
		G_GNUC_UNUSED ssize_t written = write(file, "19", 2);

		close(file);
	}
	if (folder >= 0)
		close(folder);
}

/* The stage, then its descendants. */
static GArray *list_members(pid_t stage)
{
	GArray *members = process_descendants(stage);
	struct process process;

	if (process_read(stage, &process))
		g_array_prepend_val(members, process);
	return members;
}

void restrain_sessions(pid_t stage)
{
	g_autoptr(GArray) members = list_members(stage);

	/* Our own session may be the user's login, or even the server's. */
	FOR_EACH (struct process, member, members)
		if (member->session != getsid(0))
			lower_session(member->id, stage);
}

static bool is_supervisor(pid_t id)
{
	g_autofree char *path = g_strdup_printf("/proc/%d/cmdline", id);
	g_autoptr(GBytes) line = file_read(path);
	size_t size_bytes = 0;
	const char *program = line ? g_bytes_get_data(line, &size_bytes) : NULL;

	return program && g_str_has_suffix(program, "/helper") && strlen(program) < size_bytes &&
	       g_str_equal(program + strlen(program) + 1, "supervise");
}

/* Should this process be killed during a pause, the stage dies with it and each supervisor clears up below
 * itself. Any other process would stay stopped for ever, so it is left running. Returns the descriptors of
 * those that were stopped. */
static GArray *stop_members(pid_t stage)
{
	g_autoptr(GArray) members = list_members(stage);
	g_autoptr(GHashTable) guardians = g_hash_table_new(NULL, NULL);
	GArray *stopped = g_array_new(FALSE, FALSE, sizeof(int));

	FOR_EACH (struct process, member, members) {
		bool is_guarded = g_hash_table_contains(guardians, GINT_TO_POINTER(member->parent));

		if (is_guarded || is_supervisor(member->id))
			g_hash_table_add(guardians, GINT_TO_POINTER(member->id));
		/* What somebody else has stopped is not ours to continue. */
		if ((!is_guarded && member->id != stage) || member->state == 'T')
			continue;

		int folder = open_member(member->id, stage);

		if (folder >= 0) {
			pidfd_send_signal(folder, SIGSTOP, NULL, 0);
			g_array_append_val(stopped, folder);
		}
	}
	return stopped;
}

void restrain_for(pid_t stage, int64_t duration_us)
{
	sigset_t all, old;

	/* An interrupt waits until everything runs again. */
	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, &old);

	g_autoptr(GArray) stopped = stop_members(stage);

	g_usleep(duration_us);
	FOR_EACH (int, folder, stopped) {
		pidfd_send_signal(*folder, SIGCONT, NULL, 0);
		close(*folder);
	}
	sigprocmask(SIG_SETMASK, &old, NULL);
}
