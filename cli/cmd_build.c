#include "cli/cli.h"

#include "common/diag.h"

#include "driver/build.h"
#include "driver/mining.h"

/* Split sources have other units than the plain build, since less is inlined. A first build finds them. */
static GArray *mine_split_sources(struct project *project, uint32_t page_bytes)
{
	struct build_options options = {.split = SPLIT_AND_BUILD, .ignores_plans = true};

	if (project->pgo)
		die("--split source does not go with --pgo; run 'slicer instrument' without it, and train "
		    "again");
	if (project->grain != GRAIN_FUNCTION)
		die("--split source needs traces at function grain; run 'slicer instrument' without --grain, "
		    "and train again");
	g_ptr_array_unref(build_run(project, TREE_OPTIMIZED, &options).problems);
	return mining_run(project, &(struct mining){.is_split = true, .page_bytes = page_bytes});
}

int cmd_build(char **arguments)
{
	OWNED(project) project = project_open(settings.layout);
	uint32_t page_bytes = cli_page_bytes(project);
	struct build_options options = {.split = settings.split == SPLIT_BY_SOURCE ? SPLIT_AND_BUILD
										   : SPLIT_NOTHING};

	mining_require_traces(project);
	build_refresh(project, base_tree(project->pgo));

	g_autoptr(GArray) files = options.split ? mine_split_sources(project, page_bytes)
						: mining_run_if_needed(project, page_bytes);
	struct build_summary built = build_run(project, TREE_OPTIMIZED, &options);
	g_autofree char *tree = project_path(project, tree_names[TREE_OPTIMIZED], NULL);
	g_autoptr(GString) summary = g_string_new(NULL);

	build_require_links(project);
	project_commit(project);

	json_t *result = json_pack("{so so}", "tree", json_text(tree), "unchanged",
				   cli_report_problems(built.problems));

	cli_describe_layout(project, files, result, summary);
	g_string_append(summary,
			"The optimized build is in .slicer/optimized, with every address checked.\n"
			"Next: 'slicer verify', then 'slicer deploy' or your own way of installing.\n");
	cli_report(result, summary);
	return EXIT_SUCCESS;
}
