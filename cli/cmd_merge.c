#include "cli/cli.h"

#include "common/diag.h"
#include "driver/merging.h"

int cmd_merge(char **arguments)
{
	const char *layout = settings.output ?: settings.layout;

	if (!arguments[0])
		die_usage("usage: slicer merge [OPTION]... DATABASE...");

	struct merge_summary merged = merging_run(layout, arguments);
	g_autoptr(GString) summary = g_string_new(NULL);

	g_string_printf(summary,
			"Added %u training runs to %s; %u more were there already.\nNext: 'slicer build'.\n",
			merged.added_count, layout, merged.known_count);
	cli_report(json_pack("{so si si}", "layout", json_text(layout), "added", merged.added_count, "known",
			     merged.known_count),
		   summary);
	return EXIT_SUCCESS;
}
