#include "driver/project.h"

#include "common/diag.h"
#include "common/files.h"
#include "driver/supervisor.h"
#include "store/store.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LOCK_TRIES = 25, LOCK_PAUSE_US = 10000 };

char *project_path(const struct project *project, const char *first, ...)
{
	va_list more;

	va_start(more, first);
	g_autofree char *relative = g_build_filename_valist(first, &more);

	va_end(more);
	return g_build_filename(project->state, relative, NULL);
}

void project_make_logs(const char *state)
{
	g_autofree char *logs = g_build_filename(state, "logs", NULL);

	mkdir(logs, S_IRWXU);
}

static GSList *left_out;

void project_leave_out(const char *pattern)
{
	char *linked_to = realpath(pattern, NULL);

	left_out = g_slist_prepend(left_out, path_resolve(pattern));
	if (linked_to)
		left_out = g_slist_prepend(left_out, linked_to);
}

bool project_is_left_out(const char *path)
{
	for (const GSList *pattern = left_out; pattern; pattern = pattern->next)
		if (g_str_equal(pattern->data, path) || fnmatch(pattern->data, path, FNM_PATHNAME) == 0)
			return true;
	return false;
}

/* While a tree is being replaced, .slicer/replaced/TREE holds its old files and records. */
static void move_tree(const struct project *project, enum tree tree, bool is_returning)
{
	const char *name = tree_names[tree];
	g_autofree char *files = project_path(project, name, NULL);
	g_autofree char *records = project_path(project, "records", name, NULL);
	g_autofree char *old_files = project_path(project, "replaced", name, "files", NULL);
	g_autofree char *old_records = project_path(project, "replaced", name, "records", NULL);
	const char *moves[][2] = {{records, old_records}, {files, old_files}};

	for (size_t i = 0; i < G_N_ELEMENTS(moves); i++) {
		const char *from = moves[i][is_returning], *to = moves[i][!is_returning];

		if (!path_exists(from))
			continue;
		path_remove(to);
		path_rename(from, to);
	}
}

void project_replace_tree(struct project *project, enum tree tree)
{
	g_autofree char *aside = project_path(project, "replaced", tree_names[tree], NULL);
	g_autofree char *files = project_path(project, tree_names[tree], NULL);
	g_autofree char *records = project_path(project, "records", tree_names[tree], NULL);

	if (!path_exists(aside)) {
		folder_make(aside);
		move_tree(project, tree, false);
	}
	path_remove(files);
	path_remove(records);
	folder_make(records);
}

static void forget_replaced_trees(const struct project *project)
{
	g_autofree char *replaced = project_path(project, "replaced", NULL);
	g_autofree char *trash = project_path(project, "trash", NULL);

	path_remove(trash);
	if (path_exists(replaced))
		path_rename(replaced, trash);
	path_remove(trash);
}

static void restore_replaced_trees(const struct project *project)
{
	for (enum tree tree = 0; tree < TREES; tree++)
		move_tree(project, tree, true);
	forget_replaced_trees(project);
}

static struct project *open_project;

static void restore_at_exit(void)
{
	if (open_project)
		restore_replaced_trees(open_project);
}

void project_await_jobs(const char *state)
{
	g_autofree char *path = g_build_filename(state, JOBS_LOCK, NULL);
	int lock = open(path, O_RDONLY | O_CLOEXEC);

	TEMP_FAILURE_RETRY(flock(lock, LOCK_EX));
	close(lock);
}

/* A command that was killed a moment ago may still be letting go, and stopping its server. */
static int take_lock(const char *state)
{
	g_autofree char *path = g_build_filename(state, "lock", NULL);

	folder_make(state);

	int lock = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);

	for (int tries = 1; lock < 0 || flock(lock, LOCK_EX | LOCK_NB) != 0; tries++) {
		if (errno != EWOULDBLOCK || tries == LOCK_TRIES)
			die("cannot lock '%s': %s", state,
			    errno == EWOULDBLOCK ? "another slicer command is running here"
						 : g_strerror(errno));
		g_usleep(LOCK_PAUSE_US);
	}
	project_await_jobs(state);
	return lock;
}

static int held_lock = -1;

void project_hold_lock(void)
{
	held_lock = take_lock(STATE_FOLDER);
}

static struct project *project_new(const char *state, const char *layout)
{
	struct project *project = g_new0(struct project, 1);

	project->lock = held_lock < 0 ? take_lock(state) : -1;
	project->state = realpath(state, NULL);
	project->layout = g_strdup(layout);
	project_make_logs(state);

	/* An earlier command may have been killed. */
	restore_replaced_trees(project);
	open_project = project;
	atexit(restore_at_exit);
	return project;
}

static const char *const pgo_names[] = {"no", "yes", "lto"};

enum pgo pgo_stored(struct store *store)
{
	g_autofree char *name = store_get_setting(store, "pgo");

	return g_strcmp0(name, pgo_names[PGO_WITH_LTO]) == 0 ? PGO_WITH_LTO
	       : g_strcmp0(name, pgo_names[PGO_ON]) == 0     ? PGO_ON
							     : PGO_OFF;
}

struct project *project_open(const char *layout)
{
	if (!store_exists(layout))
		die("there is no '%s' here; run 'slicer instrument SRC' first", layout);

	struct project *project = project_new(STATE_FOLDER, layout);

	project->store = store_open(layout);

	g_autofree char *grain = store_get_setting(project->store, "grain");

	project->source = store_get_setting(project->store, "source");
	project->command = store_get_setting(project->store, "command");
	project->grain = grain_named(grain);
	project->pgo = pgo_stored(project->store);
	if (!project->source || !project->command)
		die("'%s' names no source; run 'slicer instrument SRC' first", layout);
	return project;
}

static char *resolve_source(const char *source)
{
	char *absolute = realpath(source, NULL);

	if (!absolute)
		die("cannot read the source '%s': %s", source, g_strerror(errno));
	if (!g_file_test(absolute, G_FILE_TEST_IS_DIR))
		die("the source '%s' is not a folder; name the folder that the build runs in", source);
	return absolute;
}

static char *temporary_state;

static void remove_temporary_state(void)
{
	path_remove(temporary_state);
}

struct project *project_create_temporary(const char *folder, const char *source, const char *command)
{
	char *absolute = resolve_source(source);

	folder_make(folder);
	temporary_state = g_build_filename(folder, STATE_FOLDER "-XXXXXX", NULL);
	if (!g_mkdtemp(temporary_state))
		die("cannot write in '%s': %s", folder, g_strerror(errno));
	atexit(remove_temporary_state);

	struct project *project = project_new(temporary_state, DEFAULT_LAYOUT);

	project->source = absolute;
	project->command = g_strdup(command);
	return project;
}

struct project *project_create_without_store(const char *layout, const char *source, const char *command,
					     enum grain grain)
{
	char *absolute = resolve_source(source);
	struct project *project = project_new(STATE_FOLDER, layout);

	if (path_below(absolute, project->state))
		die("the source '%s' lies inside " STATE_FOLDER ", which Slicer rewrites", source);
	project->source = absolute;
	project->command = g_strdup(command);
	project->grain = grain;
	project->has_no_store = true;
	return project;
}

struct project *project_create(const char *layout, const char *source, const char *command, enum grain grain)
{
	g_autofree char *layout_folder = g_path_get_dirname(layout);

	if (access(layout_folder, W_OK) != 0)
		die("cannot write '%s': %s", layout, g_strerror(errno));

	struct project *project = project_create_without_store(layout, source, command, grain);

	project->store = store_exists(layout) ? store_open(layout) : NULL;
	project->has_no_store = false;
	return project;
}

static void commit_store(struct project *project)
{
	if (!project->store)
		project->store = store_open(project->layout);
	store_set_setting(project->store, "source", project->source);
	store_set_setting(project->store, "command", project->command);
	store_set_setting(project->store, "grain", grain_names[project->grain]);
	store_set_setting(project->store, "pgo", pgo_names[project->pgo]);
	store_commit(project->store);
}

void project_commit(struct project *project)
{
	if (!project->has_no_store)
		commit_store(project);
	forget_replaced_trees(project);
}

void project_free(struct project *project)
{
	restore_replaced_trees(project);
	open_project = NULL;
	if (project->store)
		store_free(project->store);
	close(project->lock);
	g_free(project->state);
	g_free(project->layout);
	g_free(project->source);
	g_free(project->command);
	g_free(project);
}
