#include "cli/cli.h"

#include "common/diag.h"
#include "common/each.h"
#include "common/files.h"
#include "release/page_map.h"
#include "release/report_page.h"

#include <inttypes.h>

enum { LISTED_FILES = 5 };

/* The page is renamed into place, which would do away with a device or the database. */
static void check_output(const char *output)
{
	g_autofree char *page = path_resolve(output), *layout = path_resolve(settings.layout);

	if (g_str_equal(page, layout))
		die_usage("'%s' is the layout database; name another file with -o", output);
	if (path_exists(output) && !g_file_test(output, G_FILE_TEST_IS_REGULAR))
		die_usage("'%s' is not a regular file; name the page's file with -o", output);
}

static void describe_file(const struct reported_file *file, GString *summary)
{
	g_string_append_printf(summary, "%s: %u serving units in %u groups, on %u pages", file->layout->file,
			       file->unit_counts[TIER_SERVING], file->group_count,
			       page_map_count_serving(file->after));
	if (file->before->len)
		g_string_append_printf(summary, " (%u before)\n", page_map_count_serving(file->before));
	else
		g_string_append(summary,
				"\n  An older Slicer mined this layout; 'slicer mine' adds the plain "
				"build's pages and the faults.\n");
}

static void describe_curve(const GArray *curve, GString *summary)
{
	if (curve->len)
		g_string_append_printf(summary, "  %-20s%14s%14s\n", "predicted faults in", "before",
				       "after");
	FOR_EACH (struct fault_point, point, curve)
		g_string_append_printf(summary, "  %13" PRIu64 " %-6s%14" PRIu64 "%14" PRIu64 "\n",
				       point->memory_pages, point->memory_pages == 1 ? "page" : "pages",
				       point->before, point->after);
}

static void describe_files(const GArray *files, GString *summary)
{
	for (unsigned i = 0; i < MIN(files->len, LISTED_FILES); i++) {
		const struct reported_file *file = &g_array_index(files, struct reported_file, i);

		describe_file(file, summary);
		if (i == 0)
			describe_curve(file->layout->curve, summary);
	}
	if (files->len > LISTED_FILES)
		g_string_append_printf(summary, "and %u more files\n", files->len - LISTED_FILES);
}

static void describe_history(const json_t *history, GString *summary)
{
	size_t count = json_array_size(history);

	if (!count)
		return;

	const json_t *last = json_array_get(history, count - 1);
	g_autoptr(GDateTime) finished =
		g_date_time_new_from_unix_local(json_integer_value(json_object_get(last, "finished_at")));
	g_autofree char *when = finished ? g_date_time_format(finished, "%F %R") : NULL;

	g_string_append_printf(summary, "Last run of %zu: %s, at %s\n", count, json_get_text(last, "result"),
			       when ?: "an unknown time");
}

static void describe(const struct report *report, GString *summary)
{
	describe_files(report->files, summary);
	if (report->stale_share > 0)
		g_string_append_printf(summary,
				       "%.1f%% of execution is in code that has changed since training\n",
				       100 * report->stale_share);
	g_string_append_printf(summary, "Verification: %s\n",
			       report->verdict ? json_get_text(report->verdict, "result")
					       : "none for this build; run 'slicer verify'");
	describe_history(report->history, summary);
}

int cmd_report(char **arguments)
{
	const char *output = settings.output ?: "report.html";

	check_output(output);

	OWNED(report) report = report_load(settings.layout);
	g_autofree char *absolute = g_canonicalize_filename(output, NULL);
	g_autoptr(GString) summary = g_string_new(NULL);
	json_t *result = report_to_json(report);

	report_page_write(report, output);
	json_object_set_new(result, "output", json_text(absolute));
	describe(report, summary);
	g_string_append_printf(summary, "Wrote %s.\n", output);
	cli_report(result, summary);
	return EXIT_SUCCESS;
}
