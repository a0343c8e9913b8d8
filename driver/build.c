#include "driver/build.h"

#include "common/bytes.h"
#include "common/diag.h"
#include "common/each.h"
#include "common/files.h"
#include "driver/cache.h"
#include "driver/job.h"
#include "driver/records.h"
#include "driver/sandbox.h"
#include "driver/tree.h"

#include <errno.h>
#include <inttypes.h>
#include <unistd.h>

enum { PROGRESS_MS = 250 };

#define STAMP_TYPE "(ttay)"
#define STAMP_FORMAT "(tt^ay)"

/* Written when a build has ended well. */
struct stamp {
	uint64_t settings, source;
	char *channel;
};

static uint64_t hash_settings(const struct project *project)
{
	return hash_text(hash_text(hash_text(0, project->source), project->command),
			 grain_names[project->grain]);
}

static char *stamp_path(const struct project *project, enum tree tree)
{
	return project_path(project, "records", tree_names[tree], "stamp", NULL);
}

static struct stamp stamp_read(const struct project *project, enum tree tree)
{
	g_autofree char *path = stamp_path(project, tree);
	g_autoptr(GVariant) value = file_read_variant(path, STAMP_TYPE);
	struct stamp stamp = {0};

	if (value)
		g_variant_get(value, STAMP_FORMAT, &stamp.settings, &stamp.source, &stamp.channel);
	return stamp;
}

bool build_is_ready(const struct project *project, enum tree tree)
{
	struct stamp stamp = stamp_read(project, tree);
	g_autofree char *files = project_path(project, tree_names[tree], NULL);

	g_free(stamp.channel);
	return stamp.settings == hash_settings(project) && path_exists(files);
}

char *build_channel(const struct project *project)
{
	return stamp_read(project, TREE_TRACED).channel;
}

static void make_link(const char *folder, const char *name, const char *target)
{
	g_autofree char *path = g_build_filename(folder, name, NULL);

	if (symlink(target, path) != 0)
		die("cannot write '%s': %s", path, g_strerror(errno));
}

/* The hook is loaded through a temporary folder because LD_PRELOAD cannot hold a path with a space. */
static char *prepare_hook(const struct project *project, struct build_settings *settings)
{
	char *folder = scratch_path("");
	g_autofree char *state = g_build_filename(folder, "state", NULL);
	g_autofree char *hook = support_path("hook.so");
	g_autofree char *helper = support_path("helper");

	if (strpbrk(folder, " :,"))
		die("the temporary folder '%s' has a space, colon or comma in its name; set TMPDIR to "
		    "another",
		    folder);
	folder_make(state);
	make_link(folder, "hook.so", hook);
	make_link(folder, "helper", helper);
	if (jobs_are_mounted(project)) {
		settings->state = state;
		settings->root = project->source;
	}
	build_settings_save(settings, folder);
	return folder;
}

static void refuse_if_unconfined(const struct project *project)
{
	if (jobs_are_mounted(project) || sandbox_confines_unmounted())
		return;

	g_autofree char *found =
		strstr(project->command, project->source) ? g_strdup("--build") : tree_find_own_path(project);

	if (found)
		die("'%s' names the source's own path, so the build could write there, and this system "
		    "allows "
		    "neither a private mount nor Landlock; use an unconfigured source, with its configure "
		    "step in --build",
		    found);
}

static void run_command(const struct project *project, enum tree tree, const char *hook_folder)
{
	const char *name = tree_names[tree];
	OWNED(job) job =
		job_start_shell(project, &(struct job_options){tree, hook_folder, name}, project->command);

	while (!job_wait(job, PROGRESS_MS))
		progress("Building the %s tree: %u C files", name,
			 object_records_count(project->state, tree));

	g_autofree char *tail = job_log_tail(job);
	bool was_confined = strstr(tail, g_strerror(EROFS)) || strstr(tail, g_strerror(EACCES));

	if (job->status != 0)
		die("the %s build ('%s') failed with status %d%s%s", name, project->command, job->status,
		    was_confined
			    ? "; note that a build may write only to its own copy of the source, temporary "
			      "folders and caches"
			    : "",
		    tail);
	if (!object_records_count(project->state, tree))
		die("the build ('%s') compiled no C file with gcc or clang; give the full command in "
		    "--build%s",
		    project->command, tail);
	if (!link_records_count(project->state, tree))
		die("the build ('%s') linked no program or shared object inside the source tree with gcc or "
		    "clang%s",
		    project->command, tail);
}

static struct build_summary summarize(const struct project *project, enum tree tree)
{
	g_autoptr(GPtrArray) records = object_records_load(project->state, tree);
	struct build_summary summary = {records->len, link_records_count(project->state, tree), 0,
					g_ptr_array_new()};

	FOR_EACH_POINTER (struct object_record, record, records) {
		summary.function_count += record->functions->len;
		if (*record->problem)
			g_ptr_array_add(summary.problems, (void *)record->problem);
	}
	return summary;
}

struct build_summary build_run(struct project *project, enum tree tree, const struct build_options *options)
{
	g_autofree char *copy = project_path(project, tree_names[tree], NULL);
	g_autofree char *sources = project_path(project, "sources", NULL);
	g_autofree char *stamp = stamp_path(project, tree);
	g_autofree char *channel = g_strdup_printf("slicer-%016" PRIx64, hash_text(0, project->state));
	struct build_settings settings = {project->state, copy,           project->source,       channel,
					  tree,           project->grain, options->keeps_sources};
	gint64 start_us = g_get_real_time();

	progress("Copying the source");
	project_replace_tree(project, tree);
	if (tree == TREE_TRACED)
		path_remove(sources);

	uint64_t source_digest = tree_copy(project, copy);
	g_autofree char *hook_folder = prepare_hook(project, &settings);

	refuse_if_unconfined(project);
	run_command(project, tree, hook_folder);
	file_write_variant(stamp,
			   g_variant_new(STAMP_FORMAT, hash_settings(project), source_digest, channel));
	if (tree == TREE_PLAIN)
		cache_prune(project->state, start_us);
	return summarize(project, tree);
}

void build_refresh_plain(struct project *project)
{
	struct stamp stamp = stamp_read(project, TREE_PLAIN);

	g_free(stamp.channel);
	if (!build_is_ready(project, TREE_PLAIN) || stamp.source != tree_copy(project, NULL))
		g_ptr_array_unref(build_run(project, TREE_PLAIN, &(struct build_options){0}).problems);
}

void build_require_link(const struct project *project, enum tree tree, const char *name)
{
	OWNED(object) linked = link_record_load(project->state, tree, name);

	if (!linked)
		die("the %s build did not link '%s', although the plain one did; the build must make the "
		    "same files "
		    "each time",
		    tree_names[tree], name);
}
