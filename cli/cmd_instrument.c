#include "cli/cli.h"

#include "common/diag.h"
#include "driver/build.h"

#define NEXT_STEP "Next: 'slicer replay LOG --url URL --start CMD', or 'slicer record -- PROGRAM'.\n"

static void prepare_profiling(struct project *project)
{
	struct build_summary built = build_run(project, TREE_PROFILING, &(struct build_options){0});
	g_autoptr(GString) summary = g_string_new(NULL);

	project_commit(project);
	g_string_printf(
		summary,
		"Put the compiler's counters in %u C files, linked into %u programs and shared objects.\n"
		"The builds are in .slicer/plain and .slicer/profiling. The first training runs twice, and "
		"builds the traced tree.\n" NEXT_STEP,
		built.object_count - built.problems->len, built.linked_count);
	cli_report(json_pack("{so ss sb si si so}", "source", json_text(project->source), "grain",
			     grain_names[project->grain], "pgo", true, "objects", built.object_count,
			     "linked", built.linked_count, "unchanged", cli_report_problems(built.problems)),
		   summary);
}

int cmd_instrument(char **arguments)
{
	const char *source = cli_source(arguments);
	enum pgo pgo = settings_pgo();

	if (settings.keeps_sources && (settings.grain == GRAIN_BLOCK || pgo))
		die_usage("--keep-sources goes with neither --grain block, which rewrites no C, nor --pgo");

	OWNED(project) project =
		project_create(settings.layout, source, settings.build_command, settings.grain);
	struct build_options options = {.keeps_sources = settings.keeps_sources};

	project->pgo = pgo;
	g_ptr_array_unref(build_run(project, TREE_PLAIN, &options).problems);
	if (pgo) {
		prepare_profiling(project);
		return EXIT_SUCCESS;
	}

	struct build_summary traced = build_run(project, TREE_TRACED, &options);
	g_autoptr(GString) summary = g_string_new(NULL);

	project_commit(project);
	g_string_printf(
		summary,
		"Put tracers in %u functions of %u C files, linked into %u programs and shared objects.\n"
		"The builds are in .slicer/plain and .slicer/traced%s.\n" NEXT_STEP,
		traced.function_count, traced.object_count - traced.problems->len, traced.linked_count,
		settings.keeps_sources ? ", and the rewritten C is in .slicer/sources" : "");
	cli_report(json_pack("{so ss si si si so}", "source", json_text(project->source), "grain",
			     grain_names[project->grain], "objects", traced.object_count, "functions",
			     traced.function_count, "linked", traced.linked_count, "unchanged",
			     cli_report_problems(traced.problems)),
		   summary);
	return EXIT_SUCCESS;
}
