#include "cli/cli.h"

#include "driver/build.h"
#include "driver/mining.h"

int cmd_mine(char **arguments)
{
	OWNED(project) project = project_open(settings.layout);
	uint32_t page_bytes = cli_page_bytes(project);

	mining_require_traces(project);
	build_refresh(project, base_tree(project->pgo));

	g_autoptr(GArray) files = mining_run(project, &(struct mining){.page_bytes = page_bytes});
	g_autoptr(GString) summary = g_string_new(NULL);
	json_t *result = json_object();

	project_commit(project);
	cli_describe_layout(project, files, result, summary);
	g_string_append(summary, "Next: 'slicer build'.\n");
	cli_report(result, summary);
	return EXIT_SUCCESS;
}
