#include "cli/cli.h"

int cmd_rollback(char **arguments)
{
	g_autofree char *name = deploy_roll_back(&settings.deploy, settings.to_original);
	g_autoptr(GString) summary = g_string_new(NULL);

	g_string_printf(summary, "Rolled back to %s.\n", name);
	if (!settings.deploy.reload)
		g_string_append(summary, "There is no '[deploy] reload', so restart the server yourself.\n");
	g_string_append(summary,
			"'slicer run' will not deploy that build again until its source or build command "
			"changes.\n");
	cli_report(json_pack("{ss ss}", "result", "rolled-back", "release", name), summary);
	return EXIT_SUCCESS;
}
