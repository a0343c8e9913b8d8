#include "cli/cli.h"

#include "common/diag.h"
#include "driver/build.h"

int cmd_instrument(void)
{
	static const char *command = "make", *grain = "function";
	gboolean keeps_sources = FALSE;
	const GOptionEntry entries[] = {
		{"build", 0, 0, G_OPTION_ARG_FILENAME, &command, "The shell command that builds SRC (make)",
		 "CMD"},
		{"grain", 0, 0, G_OPTION_ARG_FILENAME, &grain, "What a layout moves (function)",
		 "function|block"},
		{"keep-sources", 0, 0, G_OPTION_ARG_NONE, &keeps_sources,
		 "Keep the rewritten C in .slicer/sources, for reading", NULL},
		G_OPTION_ENTRY_NULL,
	};
	char **arguments = cli_parse(entries, NULL);

	cli_expect_arguments(arguments, 1, 1);
	if (!g_str_equal(grain, grain_names[GRAIN_FUNCTION]) && !g_str_equal(grain, grain_names[GRAIN_BLOCK]))
		die_usage("unknown grain '%s'; use 'function' or 'block'", grain);
	if (keeps_sources && g_str_equal(grain, grain_names[GRAIN_BLOCK]))
		die_usage("--keep-sources needs --grain function; block grain rewrites no C");

	OWNED(project) project = project_create(cli.layout, arguments[0], command, grain_named(grain));
	struct build_options options = {.keeps_sources = keeps_sources};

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
		keeps_sources ? ", and the rewritten C is in .slicer/sources" : "");
	cli_report(json_pack("{so ss si si si so}", "source", cli_json_text(project->source), "grain", grain,
			     "objects", traced.object_count, "functions", traced.function_count, "linked",
			     traced.linked_count, "unchanged", cli_report_problems(traced.problems)),
		   summary);
	return EXIT_SUCCESS;
}
