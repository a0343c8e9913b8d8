#include "cli/cli.h"

#include "common/diag.h"
#include "common/each.h"
#include "common/files.h"
#include "driver/build.h"
#include "release/release.h"
#include "release/verdict.h"

static void require_gain(void)
{
	json_auto_t *verdict = verdict_load();
	const char *result = json_get_text(verdict, "result");

	if (!verdict)
		warn("this build has not been verified; 'slicer verify' compares it with the plain one");
	else if (!g_str_equal(result, "gain") && !settings.forces)
		die("'slicer verify' found this build to be '%s'; --force deploys it all the same, and "
		    "--plain "
		    "deploys the plain build",
		    result);
}

static void require_deployable(const struct project *project, enum tree tree, uint64_t recipe)
{
	if (recipe != build_recipe_now(project))
		die("the %s build is older than the source; run 'slicer run', or 'slicer %s'",
		    tree_names[tree], tree == TREE_PLAIN ? "instrument" : "build");
	if (tree == TREE_OPTIMIZED)
		require_gain();
}

static char *stage_tree(const struct project *project, enum tree tree)
{
	if (!build_is_ready(project, tree))
		die("there is no %s build to deploy; run 'slicer %s' first", tree_names[tree],
		    tree == TREE_PLAIN ? "instrument" : "build");
	require_deployable(project, tree, build_recipe(project, tree));
	return release_stage(project, &settings.deploy, tree);
}

static char *choose_release(const struct project *project)
{
	g_autofree char *name = settings.deploys_plain ? NULL : release_find_staged(project);

	if (!name)
		return stage_tree(project, settings.deploys_plain ? TREE_PLAIN : TREE_OPTIMIZED);

	OWNED(release) staged = release_load(name);
	enum tree tree = staged->kind == RELEASE_PLAIN ? TREE_PLAIN : TREE_OPTIMIZED;

	if (!g_str_equal(staged->target, settings.deploy.target))
		return stage_tree(project, tree);
	require_deployable(project, tree, staged->recipe);
	return g_steal_pointer(&name);
}

static void report(const struct release *release, bool was_live)
{
	g_autoptr(GString) summary = g_string_new(NULL);
	json_t *files = json_array();

	FOR_EACH (struct release_file, file, release->files)
		json_array_append_new(files, json_text(file->live));
	g_string_printf(summary, was_live ? "%s is already live as %s" : "Deployed %s as %s", release->name,
			release->target);
	if (release->files->len > 1)
		g_string_append_printf(summary, ", with %u module%s", release->files->len - 1,
				       release->files->len == 2 ? "" : "s");
	g_string_append(summary, ".\n");
	if (!was_live && !settings.deploy.reload)
		g_string_append(summary, "There is no '[deploy] reload', so restart the server yourself.\n");
	g_string_append(summary, "'slicer rollback' takes it back.\n");
	cli_report(json_pack("{ss ss so}", "result", was_live ? "unchanged" : "deployed", "release",
			     release->name, "files", files),
		   summary);
}

/* What slicer.conf describes needs no database, whose loss must not hold back a plain build. */
static struct project *open_trees(void)
{
	OWNED(project) project =
		settings.source && path_exists(settings.source)
			? project_create_without_store(settings.layout, settings.source,
						       settings.build_command, settings.grain)
			: NULL;

	if (project && build_is_ready(project, TREE_PLAIN))
		return g_steal_pointer(&project);
	g_clear_pointer(&project, project_free);
	return project_open(settings.layout);
}

int cmd_deploy(char **arguments)
{
	settings.deploy.is_by_hand = true;
	deploy_check(&settings.deploy);

	OWNED(project) project = open_trees();
	g_autofree char *name = choose_release(project);
	OWNED(release) release = release_load(name);
	bool was_live = deploy_is_live(&settings.deploy, name);

	deploy_release(&settings.deploy, name);
	report(release, was_live);
	return EXIT_SUCCESS;
}
