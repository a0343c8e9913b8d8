#include "release/report.h"

#include "common/diag.h"
#include "common/each.h"
#include "common/json.h"
#include "driver/mining.h"
#include "release/history.h"
#include "release/page_map.h"
#include "release/verdict.h"
#include "store/store.h"

static void read_database(struct report *report, const char *path)
{
	if (!store_exists(path))
		die("there is no '%s' here; run 'slicer instrument SRC' first", path);

	OWNED(store) store = store_open_to_read(path);
	g_autofree char *grain = store_get_setting(store, "grain");
	g_autofree char *page_size = store_get_setting(store, "page_size");
	g_autofree char *stale_share = store_get_setting(store, "stale_share");

	report->grain = grain_named(grain);
	report->page_bytes = page_size ? (uint32_t)g_ascii_strtoull(page_size, NULL, 10) : 0;
	report->stale_share = stale_share ? g_ascii_strtod(stale_share, NULL) : 0;
	report->layouts = store_load_layouts(store);
	if (report->layouts->len && report->page_bytes)
		return;
	mining_require_traces(
		&(struct project){.layout = (char *)path, .store = store, .grain = report->grain});
	die("'%s' holds no layout yet; run 'slicer mine' or 'slicer build' first", path);
}

static struct reported_file measure_file(const struct layout *layout, uint32_t page_bytes)
{
	struct reported_file file = {.layout = layout,
				     .before = page_map_before(layout, page_bytes),
				     .after = page_map_after(layout, page_bytes)};

	FOR_EACH_POINTER (struct unit, unit, layout->units) {
		file.unit_counts[unit->tier]++;
		file.group_count = MAX(file.group_count, unit->group);
		file.serving_bytes += unit->tier == TIER_SERVING ? unit->size_bytes : 0;
		file.padding_bytes += unit->padding_bytes;
	}
	return file;
}

static int compare_files(const void *left, const void *right)
{
	const struct reported_file *a = left, *b = right;

	return COMPARE(b->serving_bytes, a->serving_bytes) ?: strcmp(a->layout->file, b->layout->file);
}

struct report *report_load(const char *layout_path)
{
	struct report *report = g_new0(struct report, 1);

	read_database(report, layout_path);
	report->files = g_array_new(FALSE, FALSE, sizeof(struct reported_file));
	FOR_EACH_POINTER (struct layout, layout, report->layouts) {
		struct reported_file file = measure_file(layout, report->page_bytes);

		g_array_append_val(report->files, file);
	}
	g_array_sort(report->files, compare_files);
	report->verdict = verdict_load();
	report->history = history_load();
	return report;
}

void report_free(struct report *report)
{
	FOR_EACH (struct reported_file, file, report->files) {
		g_array_unref(file->before);
		g_array_unref(file->after);
	}
	g_array_unref(report->files);
	g_ptr_array_unref(report->layouts);
	json_decref(report->verdict);
	json_decref(report->history);
	g_free(report);
}

static json_t *pages_to_json(const struct reported_file *file, uint32_t page_bytes)
{
	return json_pack("{so? si sI}", "before",
			 file->before->len ? json_integer(page_map_count_serving(file->before)) : NULL,
			 "after", page_map_count_serving(file->after), "floor",
			 (json_int_t)(round_up(file->serving_bytes, page_bytes) / page_bytes));
}

static json_t *file_to_json(const struct reported_file *file, uint32_t page_bytes)
{
	json_t *units = json_object(), *faults = json_array();

	for (enum tier tier = 0; tier < TIER_UNSEEN; tier++)
		json_object_set_new(units, tier_names[tier], json_integer(file->unit_counts[tier]));
	FOR_EACH (struct fault_point, point, file->layout->curve)
		json_array_append_new(faults,
				      json_pack("{sI sI sI}", "memory_pages", (json_int_t)point->memory_pages,
						"before", (json_int_t)point->before, "after",
						(json_int_t)point->after));
	return json_pack("{so so si sI sI so so}", "file", json_text(file->layout->file), "units", units,
			 "groups", file->group_count, "serving_bytes", (json_int_t)file->serving_bytes,
			 "padding_bytes", (json_int_t)file->padding_bytes, "pages",
			 pages_to_json(file, page_bytes), "faults", faults);
}

json_t *report_to_json(const struct report *report)
{
	json_t *files = json_array();

	FOR_EACH (struct reported_file, file, report->files)
		json_array_append_new(files, file_to_json(file, report->page_bytes));
	return json_pack("{ss si sf so sO? sO}", "grain", grain_names[report->grain], "page_size",
			 report->page_bytes, "stale_share", report->stale_share, "files", files, "verify",
			 report->verdict, "runs", report->history);
}
