/* Choosing a tree's files for a release: the program and its modules, as the build would install them, each
 * paired with the live file that it replaces. */
#include "release/deploy.h"

#include "common/bytes.h"
#include "common/diag.h"
#include "common/each.h"
#include "common/files.h"
#include "common/process.h"
#include "driver/build.h"
#include "driver/records.h"
#include "release/fitness.h"
#include "release/ledger.h"
#include "release/swap.h"

#include <glob.h>

#define DESTINATION "installed"

/* An install rule that ignores DESTDIR would only fail on the read-only system, so make is asked first. */
static const char USUAL_INSTALL[] =
	"if test -f cmake_install.cmake; then cmake --install .\n"
	"elif make -n install DESTDIR=\"$DESTDIR\" 2>/dev/null | grep -F \"$DESTDIR\" >/dev/null; then\n"
	"make install DESTDIR=\"$DESTDIR\"; fi";

struct staging {
	const struct project *project;
	const struct deploy_options *options;
	enum tree tree;
	const char *root, *destination; /* the tree, and DESTDIR */
	GPtrArray *linked;              /* the paths of the tree's files that its build linked */
	GPtrArray *installed;           /* the paths of the regular files under DESTDIR */
	struct release *release;
	bool has_layout;
};

static void list_regular_files(GPtrArray *files, const char *folder)
{
	g_autoptr(GPtrArray) entries = folder_list(folder);

	FOR_EACH_POINTER (char, entry, entries) {
		if (g_file_test(entry, G_FILE_TEST_IS_SYMLINK))
			continue;
		if (g_file_test(entry, G_FILE_TEST_IS_DIR))
			list_regular_files(files, entry);
		else
			arguments_add(files, entry, NULL);
	}
}

static void list_linked(struct staging *staging)
{
	g_autoptr(GPtrArray) files = arguments_new();

	list_regular_files(files, staging->root);
	FOR_EACH_POINTER (char, file, files) {
		OWNED(object) record = link_record_load(staging->project->state, staging->tree,
							path_below(file, staging->root));

		if (record)
			arguments_add(staging->linked, file, NULL);
	}
}

static void install(struct staging *staging)
{
	const char *command = staging->options->install;

	progress("Installing the %s tree under " STATE_FOLDER, tree_names[staging->tree]);
	path_remove(staging->destination);
	folder_make(staging->destination);

	g_autofree char *failure =
		build_install(staging->project, staging->tree, command ?: USUAL_INSTALL, DESTINATION);

	if (failure)
		die("the install step %s\nSet '[deploy] install' to a command that writes only under "
		    "$DESTDIR, or "
		    "to 'true' to take the files from the tree.",
		    failure);
	list_regular_files(staging->installed, staging->destination);
}

static unsigned count_shared_ending(const char *a, const char *b)
{
	size_t a_length = strlen(a), b_length = strlen(b);
	unsigned count = 0;

	while (count < a_length && count < b_length && a[a_length - 1 - count] == b[b_length - 1 - count])
		count++;
	return count;
}

/* Of the paths with the same last component as `like`, the one that ends most like it; or NULL. */
static const char *find_namesake(const GPtrArray *paths, const char *like)
{
	const char *best = NULL;

	FOR_EACH_POINTER (char, path, paths)
		if (like && g_str_equal(path_name(path), path_name(like)) &&
		    (!best || count_shared_ending(path, like) > count_shared_ending(best, like)))
			best = path;
	return best;
}

/* The linker script lasts as long as the tree, which a plan does not. */
static bool was_laid_out(const struct staging *staging, const char *linked)
{
	g_autofree char *name = g_strconcat(path_below(linked, staging->root), ".ld", NULL);
	g_autofree char *script =
		project_path(staging->project, "records", tree_names[staging->tree], "scripts", name, NULL);

	return path_exists(script);
}

/* `linked` is the tree's own file that `copy` was installed from, or NULL if that is unknown. */
static void add_file(struct staging *staging, const char *live, const char *copy, const char *linked)
{
	fitness_check(staging->project, &(struct release_file){.live = live, .copy = copy});
	if (linked) {
		fitness_check_layout(copy, linked);
		staging->has_layout |= was_laid_out(staging, linked);
	}
	release_add(staging->release, live, copy);
}

static const char *find_program(const struct staging *staging, const char *live, const char *in_tree)
{
	const struct deploy_options *options = staging->options;
	const char *path =
		find_namesake(staging->installed, in_tree) ?: find_namesake(staging->installed, live);

	if (!path)
		path = find_namesake(staging->installed, options->target) ?: in_tree;
	if (!path)
		path = find_namesake(staging->linked, live)
			       ?: find_namesake(staging->linked, options->target);
	if (!path)
		die("the build makes no '%s'; set '[deploy] program' to the program's path in the tree",
		    path_name(options->target));
	if (!path_exists(path))
		die("the %s tree has no program '%s'; see '[deploy] program'", tree_names[staging->tree],
		    options->program);
	return path;
}

/* Returns the path of the program's contents. */
static const char *add_program(struct staging *staging, const char *live)
{
	const char *program = staging->options->program;
	g_autofree char *named = program ? g_build_filename(staging->root, program, NULL) : NULL;
	g_autofree char *in_tree = named ? swap_resolve(named) ?: g_strdup(named) : NULL;
	const char *copy = text_intern(find_program(staging, live, in_tree));
	const char *linked = find_namesake(staging->linked, in_tree ?: copy);

	add_file(staging, live, copy, linked);
	if (!linked && program)
		die("cannot deploy '%s': the build did not link it", program);
	return copy;
}

/* A live file that this build does not make, such as another vendor's module, is left alone. */
static void add_named_modules(struct staging *staging, const char *pattern)
{
	glob_t found = {0};

	if (glob(pattern, 0, NULL, &found) != 0)
		die("'%s' in '[deploy] modules' matches no live file", pattern);
	for (char **path = found.gl_pathv; *path; path++) {
		g_autofree char *live = swap_resolve(*path);
		const char *linked = find_namesake(staging->linked, live);

		if (linked)
			add_file(staging, live, find_namesake(staging->installed, live) ?: linked, linked);
	}
	globfree(&found);
}

static bool is_shared_object(const char *path)
{
	OWNED(object) object = object_read(path);

	return object && object_find_section(object, ".dynamic") && !object_find_section(object, ".interp");
}

/* A module lies as far from the live program as it was installed from `program`, whatever the prefix. */
static char *locate_module(const struct staging *staging, const char *module, const char *program,
			   const char *live)
{
	g_autofree char *target = g_canonicalize_filename(staging->options->target ?: live, NULL);
	const char *installed_as = program + strlen(staging->destination);
	g_autofree char *way = g_path_get_dirname(g_str_equal(installed_as, target) ? target : live);
	g_autofree char *shared = g_path_get_dirname(program);
	g_autoptr(GString) path = g_string_new(way);

	for (; !path_below(module, shared); *strrchr(shared, '/') = '\0')
		g_string_append(path, "/..");
	g_string_append_printf(path, "/%s", path_below(module, shared));
	return g_canonicalize_filename(path->str, NULL);
}

static void skip_module(const char *program, const char *place)
{
	OWNED(object) object = object_read(program);

	FOR_EACH_POINTER (char, library, object->libraries)
		if (g_str_has_prefix(path_name(place), library))
			die("the program needs '%s', which is not installed; install this version once as "
			    "usual, or "
			    "name the live file in '[deploy] modules'",
			    place);
	warn("leaving out '%s': there is no such live file to replace", place);
}

static void add_installed_modules(struct staging *staging, const char *program, const char *live_program)
{
	FOR_EACH_POINTER (char, module, staging->installed) {
		const char *linked = find_namesake(staging->linked, module);

		if (!linked || !is_shared_object(module))
			continue;

		g_autofree char *place = locate_module(staging, module, program, live_program);
		g_autofree char *live = staging->options->target ? swap_resolve(place) : g_strdup(place);

		if (live)
			add_file(staging, live, module, linked);
		else
			skip_module(program, place);
	}
}

static void choose_files(struct staging *staging)
{
	const struct deploy_options *options = staging->options;
	/* With no target, the release is only to be looked at. */
	g_autofree char *live = options->target
					? swap_resolve(options->target) ?: path_resolve(options->target)
					: g_build_filename("/bin", path_name(options->program), NULL);
	const char *program = add_program(staging, live);

	for (char **pattern = options->modules; pattern && *pattern; pattern++)
		add_named_modules(staging, *pattern);
	if (!options->modules && path_below(program, staging->destination))
		add_installed_modules(staging, program, live);
	if (staging->tree == TREE_OPTIMIZED && !staging->has_layout)
		die("none of the files to deploy has a layout: training ran neither '%s' nor a module of it",
		    options->program ?: options->target);
}

static void save(struct release *release, bool is_by_hand)
{
	OWNED(ledger) ledger = ledger_lock();

	release_save(release);
	if (!is_by_hand) {
		ledger->staged = release->name;
		ledger->staged_us = g_get_real_time();
	}
	ledger_prune(ledger, release->name);
}

char *release_stage(const struct project *project, const struct deploy_options *options, enum tree tree)
{
	g_autofree char *root = project_path(project, tree_names[tree], NULL);
	g_autofree char *destination = project_path(project, DESTINATION, NULL);
	g_autoptr(GPtrArray) linked = arguments_new();
	g_autoptr(GPtrArray) installed = arguments_new();
	OWNED(release) release = release_new(tree == TREE_OPTIMIZED ? RELEASE_OPTIMIZED : RELEASE_PLAIN,
					     build_recipe(project, tree), options->target);
	struct staging staging = {project, options,   tree,    root, destination,
				  linked,  installed, release, false};

	install(&staging);
	list_linked(&staging);
	choose_files(&staging);
	save(release, options->is_by_hand);
	path_remove(destination);
	return g_strdup(release->name);
}

char *release_find_staged(const struct project *project)
{
	OWNED(ledger) ledger = ledger_read();

	return ledger->staged_us >= build_finished_us(project, TREE_OPTIMIZED) ? g_strdup(ledger->staged)
									       : NULL;
}
