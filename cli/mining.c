/* The option and the summary that `mine` and `build` share. */
#include "cli/cli.h"

#include "common/each.h"
#include "driver/mining.h"

#include <inttypes.h>

enum { LISTED_FILES = 5 };

uint32_t cli_page_bytes(const struct project *project)
{
	return settings.page_bytes ? (uint32_t)settings.page_bytes : mining_default_page_bytes(project);
}

static json_t *file_to_json(const struct file_summary *file)
{
	const struct prediction *prediction = &file->prediction;
	json_t *units = json_object(), *faults = json_array();

	for (enum tier tier = 0; tier < TIERS; tier++)
		json_object_set_new(units, tier_names[tier], json_integer(file->unit_counts[tier]));
	for (int size = 0; size < MEMORY_SIZES; size++) {
		int m = predict_headline_point(size);

		json_array_append_new(faults, json_pack("{sI sI sI}", "memory_pages",
							(json_int_t)prediction->memory_pages[m], "before",
							(json_int_t)prediction->before.faults[m], "after",
							(json_int_t)prediction->after.faults[m]));
	}
	return json_pack("{so so si sI sI s{sI sI sI} so so*}", "file", json_text(file->file), "units", units,
			 "groups", file->group_count, "serving_bytes", (json_int_t)prediction->serving_bytes,
			 "padding_bytes", (json_int_t)file->padding_bytes, "pages", "before",
			 (json_int_t)prediction->before.pages, "after", (json_int_t)prediction->after.pages,
			 "floor", (json_int_t)prediction->floor_pages, "faults", faults, "whole_share",
			 file->whole_share >= 0 ? json_real(file->whole_share) : NULL);
}

static void describe_file(const struct file_summary *file, GString *summary)
{
	const struct prediction *prediction = &file->prediction;

	g_string_append_printf(summary,
			       "%s: %u serving units in %u groups, %u for start-up and shutdown, %u likely\n",
			       file->file, file->unit_counts[TIER_SERVING], file->group_count,
			       file->unit_counts[TIER_START_STOP], file->unit_counts[TIER_LIKELY]);
	if (file->whole_share >= 0)
		g_string_append_printf(
			summary,
			"  %.1f%% of its execution is in functions that could not be cut, and move whole\n",
			100 * file->whole_share);
	if (!prediction->serving_bytes)
		return;
	g_string_append_printf(summary, "  %-34s%12s%12s%8s\n  %-34s%12" PRIu64 "%12" PRIu64 "%8" PRIu64 "\n",
			       "", "before", "after", "floor", "pages of serving code",
			       prediction->before.pages, prediction->after.pages, prediction->floor_pages);
	for (int size = 0; size < MEMORY_SIZES; size++) {
		int m = predict_headline_point(size);
		g_autofree char *label =
			g_strdup_printf("predicted faults in %" PRIu64 " page%s", prediction->memory_pages[m],
					prediction->memory_pages[m] == 1 ? "" : "s");

		if (!size ||
		    prediction->memory_pages[m] != prediction->memory_pages[predict_headline_point(size - 1)])
			g_string_append_printf(summary, "  %-34s%12" PRIu64 "%12" PRIu64 "\n", label,
					       prediction->before.faults[m], prediction->after.faults[m]);
	}
}

void cli_describe_layout(const struct project *project, const GArray *files, json_t *result, GString *summary)
{
	json_t *list = json_array();
	double stale = mining_stale_share(project);

	FOR_EACH (struct file_summary, file, files) {
		if (json_array_size(list) < LISTED_FILES)
			describe_file(file, summary);
		json_array_append_new(list, file_to_json(file));
	}
	if (files->len > LISTED_FILES)
		g_string_append_printf(summary, "and %u more files, which --json lists\n",
				       files->len - LISTED_FILES);
	if (stale > 0)
		g_string_append_printf(
			summary,
			"%.1f%% of the trained execution is stale: its code has changed or gone since.\n",
			100 * stale);
	json_object_update_new(result, json_pack("{si sf so}", "page_size", cli_page_bytes(project),
						 "stale_share", stale, "files", list));
}
