#include "cli/cli.h"

#include "common/diag.h"
#include "driver/build.h"

int cmd_instrument(char **arguments)
{
	const char *source = cli_source(arguments);

	if (settings.keeps_sources && settings.grain == GRAIN_BLOCK)
		die_usage("--keep-sources needs --grain function; block grain rewrites no C");

	OWNED(project) project =
		project_create(settings.layout, source, settings.build_command, settings.grain);
	struct build_options options = {.keeps_sources = settings.keeps_sources};

	g_ptr_array_unref(build_run(project, TREE_PLAIN, &options).problems);

	struct build_summary traced = build_run(project, TREE_TRACED, &options);
	g_autoptr(GString) summary = g_string_new(NULL);

	project_commit(project);
	g_string_printf(
		summary,
		"Put tracers in %u functions of %u C files, linked into %u programs and shared objects.\n"
		"The builds are in .slicer/plain and .slicer/traced%s.\n"
		"Next: 'slicer replay LOG --url URL --start CMD', or 'slicer record -- PROGRAM'.\n",
		traced.function_count, traced.object_count - traced.problems->len, traced.linked_count,
		settings.keeps_sources ? ", and the rewritten C is in .slicer/sources" : "");
	cli_report(json_pack("{so ss si si si so}", "source", json_text(project->source), "grain",
			     grain_names[project->grain], "objects", traced.object_count, "functions",
			     traced.function_count, "linked", traced.linked_count, "unchanged",
			     cli_report_problems(traced.problems)),
		   summary);
	return EXIT_SUCCESS;
}
