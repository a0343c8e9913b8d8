#include "cli/cli.h"

#include "common/diag.h"
#include "common/each.h"
#include "driver/build.h"
#include "driver/mining.h"

int cmd_build(void)
{
	cli_expect_arguments(cli_parse(NULL, cli_mining_entries), 0, 0);

	OWNED(project) project = project_open(cli.layout);
	uint32_t page_bytes = cli_page_bytes(project);

	mining_require_traces(project);
	build_refresh_plain(project);

	g_autoptr(GArray) files = mining_run_if_needed(project, page_bytes);
	struct build_summary built = build_run(project, TREE_OPTIMIZED, &(struct build_options){0});
	g_autofree char *tree = project_path(project, tree_names[TREE_OPTIMIZED], NULL);
	g_autoptr(GString) summary = g_string_new(NULL);

	FOR_EACH (struct file_summary, file, files)
		build_require_link(project, TREE_OPTIMIZED, file->file);
	project_commit(project);

	json_t *result = json_pack("{so so}", "tree", cli_json_text(tree), "unchanged",
				   cli_report_problems(built.problems));

	cli_describe_layout(files, page_bytes, result, summary);
	g_string_append(summary, "The optimized build is in .slicer/optimized, with every address checked.\n"
				 "Next: test it, and install it as you would the plain one.\n");
	cli_report(result, summary);
	return EXIT_SUCCESS;
}
