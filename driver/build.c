#include "driver/build.h"

#include "common/bytes.h"
#include "common/diag.h"
#include "common/each.h"
#include "common/files.h"
#include "driver/cache.h"
#include "driver/job.h"
#include "driver/profiling.h"
#include "driver/records.h"
#include "driver/rehearsal.h"
#include "driver/sandbox.h"
#include "driver/tree.h"
#include "store/store.h"

#include <errno.h>
#include <inttypes.h>

#include <unistd.h>

enum { PROGRESS_MS = 250 };

/* A build that fails with LTO is given none from then on, until its profile is trained again. */
static char *lto_refusal_path(const struct project *project)
{
	return project_path(project, "records", tree_names[TREE_PROFILING], "refuses-lto", NULL);
}

static struct build_settings choose_settings(const struct project *project, enum tree tree, const char *copy,
					     const char *channel)
{
	g_autofree char *refusal = lto_refusal_path(project);

	return (struct build_settings){.state = project->state,
				       .root = copy,
				       .source = project->source,
				       .channel = channel,
				       .tree = tree,
				       .grain = project->grain,
				       .pgo = path_exists(refusal) ? MIN(project->pgo, PGO_ON) : project->pgo,
				       .profile_key = build_profile_key(project, tree)};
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
		settings->state = text_intern(state);
		settings->root = project->source;
	}
	build_settings_save(settings, folder);
	return folder;
}

/* Without a mount, such a path leads to the source itself. Returns what is wrong and the remedy, or NULL. */
static char *describe_own_path(const struct project *project)
{
	if (jobs_are_mounted(project))
		return NULL;

	g_autofree char *found =
		strstr(project->command, project->source) ? g_strdup("--build") : tree_find_own_path(project);

	return found ? g_strdup_printf("'%s' names the source's own path, and this system allows no private "
				       "mount to lead that to the copy; use an unconfigured source, with its "
				       "configure step in --build",
				       found)
		     : NULL;
}

static void refuse_if_unconfined(const struct project *project)
{
	g_autofree char *problem = sandbox_confines_unmounted() ? NULL : describe_own_path(project);

	if (problem)
		die("%s", problem);
}

/* Returns what went wrong, or NULL. */
static char *judge_build(const struct project *project, const struct build_settings *settings, int status,
			 const char *tail)
{
	enum tree tree = settings->tree;
	bool was_confined = strstr(tail, g_strerror(EROFS)) || strstr(tail, g_strerror(EACCES));

	if (status != 0)
		return g_strdup_printf("the %s build ('%s') failed with status %d%s", tree_names[tree],
				       project->command, status,
				       was_confined
					       ? "; note that a build may write only to its own copy of the "
						 "source, temporary folders and caches"
					       : "");
	if (!object_records_count(project->state, tree))
		return g_strdup_printf("the build ('%s') compiled no C file with gcc or clang; give the full "
				       "command in --build",
				       project->command);
	if (settings->split != SPLIT_AND_KEEP && !link_records_count(project->state, tree))
		return g_strdup_printf(
			"the build ('%s') linked no program or shared object inside the source "
			"tree with gcc or clang",
			project->command);
	return NULL;
}

/* All trees are given the plain one's time, or a program that prints __TIME__ would answer differently. */
static char *choose_build_time(const struct project *project, enum tree tree)
{
	g_autofree char *path = project_path(project, "records", tree_names[TREE_PLAIN], "time", NULL);
	g_autoptr(GBytes) noted = tree == TREE_PLAIN ? NULL : file_read(path);
	g_autofree char *now = g_strdup_printf("%" PRId64, g_get_real_time() / G_USEC_PER_SEC);

	if (tree == TREE_PLAIN)
		file_write_text(path, now);
	return g_strconcat("SOURCE_DATE_EPOCH=",
			   g_getenv("SOURCE_DATE_EPOCH")
				   ?: noted ? g_bytes_get_data(noted, NULL)
					    : now,
			   NULL);
}

/* Returns the message for a failure, or NULL. */
static char *run_command(const struct project *project, const struct build_settings *settings,
			 const char *hook_folder)
{
	enum tree tree = settings->tree;
	const char *name = tree_names[tree];
	g_autofree char *time = choose_build_time(project, tree);
	OWNED(job) job = job_start(
		project, &(struct job_options){.tree = tree, .hook_folder = hook_folder, .log_name = name},
		(char *[]){(char *)"/usr/bin/env", time, (char *)"/bin/sh", (char *)"-c", project->command,
			   NULL});
	OWNED(job) rehearsal = rehearsal_start(project, settings, hook_folder);

	while (!job_wait(job, PROGRESS_MS))
		progress("Building the %s tree: %u C files", name,
			 object_records_count(project->state, tree));

	g_autofree char *tail = job_log_tail(job);
	g_autofree char *failure = judge_build(project, settings, job->status, tail);
	g_autofree char *cause = failure ? describe_own_path(project) : NULL;

	return failure ? g_strconcat(failure, cause ? "\n" : "", cause ? cause : "", tail, NULL) : NULL;
}

/* Moves each of `paths` from one tree to another, unless it is there already or its folder has gone. */
static void move_files(const GPtrArray *paths, const char *from, const char *to, bool makes_folders)
{
	FOR_EACH_POINTER (char, path, paths) {
		g_autofree char *old = g_build_filename(from, path, NULL);
		g_autofree char *new = g_build_filename(to, path, NULL);
		g_autofree char *folder = g_path_get_dirname(new);

		if (makes_folders)
			folder_make(folder);
		if (!path_exists(new) && path_exists(folder))
			path_rename(old, new);
	}
}

/* Dating an old output back does not get it remade if its rule names no sources, so `outputs` are kept out
 * of the build's sight. Those that it does not remake come back afterwards. Returns as run_command(). */
static char *build_without(struct project *project, struct build_settings settings, const GPtrArray *outputs,
			   uint64_t *source_digest)
{
	const char *copy = settings.root;
	g_autofree char *aside = project_path(project, "records", tree_names[settings.tree], "old", NULL);

	progress("Copying the source");
	project_replace_tree(project, settings.tree);
	*source_digest = tree_copy(project, copy);
	move_files(outputs, copy, aside, true);

	g_autofree char *hook_folder = prepare_hook(project, &settings);
	char *failure = run_command(project, &settings, hook_folder);

	move_files(outputs, aside, copy, false);
	path_remove(aside);
	return failure;
}

/* Returns the source's digest. */
static uint64_t build_copy(struct project *project, struct build_settings *settings)
{
	g_autoptr(GPtrArray) outputs = tree_list_outputs(project);
	uint64_t source_digest = 0;
	g_autofree char *failure = build_without(project, *settings, outputs, &source_digest);

	if (failure && settings->tree == TREE_GUIDED && settings->pgo == PGO_WITH_LTO) {
		g_autofree char *refusal = lto_refusal_path(project);

		warn("the build fails with LTO, so it goes without");
		file_write_text(refusal, "");
		settings->pgo = PGO_ON;
		return build_copy(project, settings);
	}
	/* The build may need one that it cannot make. */
	if (failure && outputs->len) {
		g_ptr_array_set_size(outputs, 0);
		g_free(failure);
		failure = build_without(project, *settings, outputs, &source_digest);
	}
	if (failure)
		die("%s", failure);
	return source_digest;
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

	g_autofree char *channel =
		tree == TREE_PROFILING ? profiling_choose_folder()
				       : g_strdup_printf("slicer-%016" PRIx64, hash_text(0, project->state));
	struct build_settings settings = choose_settings(project, tree, copy, channel);
	gint64 start_us = g_get_real_time();

	settings.keeps_sources = options->keeps_sources;
	settings.split = options->split;
	settings.ignores_plans = options->ignores_plans;
	refuse_if_unconfined(project);
	if (tree == TREE_TRACED)
		path_remove(sources);

	uint64_t source_digest = build_copy(project, &settings);

	build_write_stamp(project, tree, source_digest, channel);
	if (tree == TREE_PLAIN)
		cache_prune(project->state, "", start_us);
	if (tree == TREE_GUIDED)
		plans_remove(project->state);
	if (tree == TREE_OPTIMIZED) {
		/* Each training brings other cuts. */
		cache_prune(project->state, "cut", start_us);
		cut_plans_keep(project->state);
	}
	return summarize(project, tree);
}

char *build_install(const struct project *project, enum tree tree, const char *command,
		    const char *destination)
{
	g_autofree char *copy = project_path(project, tree_names[tree], NULL);
	struct build_settings settings = choose_settings(project, tree, copy, "");
	g_autofree char *hook_folder = prepare_hook(project, &settings);
	g_autofree char *variable = g_strconcat("DESTDIR=", settings.state, "/", destination, NULL);
	OWNED(job) job = job_start(
		project,
		&(struct job_options){.tree = tree, .hook_folder = hook_folder, .log_name = "install"},
		(char *[]){(char *)"env", variable, (char *)"/bin/sh", (char *)"-c", (char *)command, NULL});

	job_wait(job, -1);

	g_autofree char *tail = job_log_tail(job);

	return job->status ? g_strdup_printf("failed with status %d%s", job->status, tail) : NULL;
}

void build_refresh(struct project *project, enum tree tree)
{
	/* Cutting reads the base tree's assembly from the cache. */
	g_autofree char *cache = project_path(project, "cache", NULL);
	bool lacks_assembly =
		tree == base_tree(project->pgo) && project->grain == GRAIN_BLOCK && !path_exists(cache);

	if (tree != TREE_PLAIN && tree != TREE_PROFILING)
		build_refresh(project, tree == TREE_GUIDED ? TREE_PLAIN : base_tree(project->pgo));
	if (build_is_ready(project, tree) && !lacks_assembly &&
	    build_recipe(project, tree) ==
		    (tree == TREE_PLAIN ? build_recipe_now(project) : build_recipe(project, TREE_PLAIN)))
		return;

	g_autoptr(GPtrArray) problems = build_run(project, tree, &(struct build_options){0}).problems;

	for (guint i = 0; tree == TREE_TRACED && i < problems->len; i++)
		warn("built unchanged: %s", (const char *)problems->pdata[i]);
}

void build_require_links(const struct project *project)
{
	g_autoptr(GPtrArray) layouts = store_load_layouts(project->store);

	FOR_EACH_POINTER (struct layout, layout, layouts) {
		OWNED(object) linked = link_record_load(project->state, TREE_OPTIMIZED, layout->file);

		if (!linked)
			die("the optimized build did not link '%s', although the plain one did; the build "
			    "must make the same files each time",
			    layout->file);
	}
}
