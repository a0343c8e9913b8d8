#include "driver/mining.h"

#include "common/bytes.h"
#include "common/diag.h"
#include "common/each.h"
#include "common/files.h"
#include "driver/program_reading.h"
#include "driver/records.h"

#include "miner/miner.h"
#include "miner/stretches.h"
#include "store/store.h"

#include <inttypes.h>
#include <unistd.h>

/* Kept beside the plans, so that `slicer build` can report on them without mining again. */
#define SUMMARIES_TYPE "(ta(ayay))"

void mining_require_traces(const struct project *project)
{
	if (!store_digest_runs(project->store, project->grain))
		die("'%s' holds no traces at %s grain; run 'slicer replay' or 'slicer record' first",
		    project->layout, grain_names[project->grain]);
}

/* How many events of the training each kept event stands for. */
static double sampling_ratio(const GPtrArray *runs)
{
	uint64_t kept = 0, missed = 0;

	FOR_EACH_POINTER (struct run, run, runs) {
		kept += run->kept_events;
		missed += run->skipped_events + run->lost_events;
	}
	return 1 + (double)missed / (double)MAX(kept, 1);
}

static struct file_summary summarize(const struct program *program, uint32_t page_bytes, double ratio)
{
	struct file_summary summary = {.file = program->file,
				       .prediction = predict_cost(program, page_bytes)};

	summary.whole_share =
		program->event_count ? (double)program->whole_event_count / (double)program->event_count : -1;
	FOR_EACH_POINTER (struct unit, unit, program->units) {
		summary.unit_counts[unit->tier]++;
		summary.group_count = MAX(summary.group_count, unit->group);
		summary.padding_bytes += unit->padding_bytes;
	}
	for (int m = 0; m < CURVE_POINTS; m++) {
		summary.prediction.before.faults[m] =
			(uint64_t)(ratio * (double)summary.prediction.before.faults[m]);
		summary.prediction.after.faults[m] =
			(uint64_t)(ratio * (double)summary.prediction.after.faults[m]);
	}
	return summary;
}

static int compare_summaries(const void *left, const void *right)
{
	const struct file_summary *a = left, *b = right;
	int order = COMPARE(b->prediction.serving_bytes, a->prediction.serving_bytes);

	return order ? order : strcmp(a->file, b->file);
}

static uint64_t hash_inputs(const struct project *project, uint32_t page_bytes)
{
	uint64_t inputs[] = {store_digest_runs(project->store, project->grain), page_bytes,
			     file_hash_version(0, "/proc/self/exe")};

	return hash_bytes(0, inputs, sizeof inputs);
}

static char *summaries_path(const struct project *project)
{
	return project_path(project, "records", tree_names[TREE_PLAIN], "plans", "summaries", NULL);
}

static void summaries_save(const struct project *project, uint32_t page_bytes, const GArray *summaries)
{
	g_autofree char *path = summaries_path(project);
	GVariantBuilder list = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE("a(ayay)"));

	FOR_EACH (struct file_summary, summary, summaries)
		g_variant_builder_add(
			&list, "(^ay@ay)", summary->file,
			g_variant_new_fixed_array(G_VARIANT_TYPE_BYTE, summary, sizeof *summary, 1));
	file_write_variant(path, g_variant_new(SUMMARIES_TYPE, hash_inputs(project, page_bytes), &list));
}

static void store_layout(struct store *store, const struct program *program, GPtrArray *order,
			 const struct prediction *prediction)
{
	g_autoptr(GArray) curve = g_array_new(FALSE, FALSE, sizeof(struct fault_point));
	uint64_t start = UINT64_MAX, end = 0;

	FOR_EACH_POINTER (struct unit, unit, program->units) {
		start = MIN(start, unit->plain_address);
		end = MAX(end, unit->plain_address + unit->size_bytes);
	}
	for (int m = 0; m < CURVE_POINTS; m++)
		if (!m || prediction->memory_pages[m] != prediction->memory_pages[m - 1])
			g_array_append_vals(curve,
					    &(struct fault_point){prediction->memory_pages[m],
								  prediction->before.faults[m],
								  prediction->after.faults[m]},
					    1);
	store_add_layout(store, &(struct layout){program->file, order, start, end - start, curve});
}

/* Names the training and the page size of a layout of the plain tree's units. */
static char *describe_origin(const struct project *project, uint32_t page_bytes)
{
	return g_strdup_printf("%016" PRIx64 " %u %d",
			       store_digest_runs(project->store, project->grain) + project->pgo, page_bytes,
			       RECORDS_FORMAT);
}

static void store_origin(struct project *project, const struct mining *mining, double stale)
{
	g_autofree char *page_size = g_strdup_printf("%u", mining->page_bytes);
	g_autofree char *origin = describe_origin(project, mining->page_bytes);
	g_autofree char *stale_text = g_strdup_printf("%.4f", stale);

	store_set_setting(project->store, "page_size", page_size);
	store_set_setting(project->store, "mined_from", !mining->is_split ? origin : "");
	store_set_setting(project->store, "stale_share", stale_text);
}

static GPtrArray *read_built_programs(const struct project *project, const GPtrArray *runs)
{
	g_autoptr(GPtrArray) newest = g_ptr_array_new();

	g_ptr_array_add(newest, runs->pdata[runs->len - 1]);
	return programs_read(project, TREE_OPTIMIZED, newest, stretches_choose_share(runs), &(double){0});
}

static void compare_with_built(struct file_summary *summary, const struct program *program,
			       const GPtrArray *built_programs, uint32_t page_bytes)
{
	const struct program *built = programs_find(built_programs, program->file);

	if (!built)
		return;
	summary->fresh.plain = predict_fresh_faults(program, &summary->prediction, page_bytes, true);
	summary->fresh.built = predict_fresh_faults(built, &summary->prediction, page_bytes, true);
	summary->fresh.mined = predict_fresh_faults(program, &summary->prediction, page_bytes, false);
}

GArray *mining_run(struct project *project, const struct mining *mining)
{
	progress("Reading the traces");
	plans_remove(project->state);

	uint32_t page_bytes = mining->page_bytes;
	double stale = 0;
	g_autoptr(GPtrArray) runs = store_load_runs(project->store, project->grain);
	g_autoptr(GPtrArray) programs =
		programs_read(project, mining->is_split ? TREE_OPTIMIZED : base_tree(project->pgo), runs,
			      stretches_choose_share(runs), &stale);
	g_autoptr(GPtrArray) built =
		mining->compares ? read_built_programs(project, runs) : g_ptr_array_new();
	g_autoptr(GPtrArray) earlier =
		mining->keeps_layout ? store_load_layouts(project->store) : layouts_new();
	GArray *summaries = g_array_new(FALSE, FALSE, sizeof(struct file_summary));

	store_clear_layout(project->store);
	FOR_EACH_POINTER (struct program, program, programs) {
		progress("Laying out %s", program->file);

		g_autoptr(GPtrArray) order =
			miner_lay_out(program, layouts_find(earlier, program->file), page_bytes);

		if (!order->len)
			continue;

		struct file_summary summary = summarize(program, page_bytes, sampling_ratio(runs));

		compare_with_built(&summary, program, built, page_bytes);
		g_array_append_val(summaries, summary);
		store_layout(project->store, program, order, &summary.prediction);
		plan_save(order, page_bytes, project->state, program->file);
	}
	if (!summaries->len)
		die("the traces in '%s' match no code of this build; run 'slicer instrument' and train again",
		    project->layout);
	g_array_sort(summaries, compare_summaries);
	store_origin(project, mining, stale);
	if (!mining->is_split)
		summaries_save(project, page_bytes, summaries);
	return summaries;
}

/* Below a tenth of plain's faults, a layout's own are mostly the luck of its sample. */
double mining_gain(const GArray *summaries)
{
	double plain = 0, built = 0, mined = 0;

	FOR_EACH (struct file_summary, summary, summaries) {
		plain += summary->fresh.plain;
		built += summary->fresh.built;
		mined += summary->fresh.mined;
	}
	return (built - mined) / MAX(MAX(built, plain / 10), 1);
}

double mining_stale_share(const struct project *project)
{
	g_autofree char *stored = store_get_setting(project->store, "stale_share");

	return stored ? g_ascii_strtod(stored, NULL) : 0;
}

GArray *mining_run_if_needed(struct project *project, uint32_t page_bytes)
{
	g_autofree char *path = summaries_path(project);
	g_autoptr(GVariant) saved = file_read_variant(path, SUMMARIES_TYPE);
	g_autoptr(GVariantIter) list = NULL;
	g_autofree char *stored = store_get_setting(project->store, "mined_from");
	g_autofree char *origin = describe_origin(project, page_bytes);
	bool is_current = g_strcmp0(stored, origin) == 0;
	uint64_t inputs = 0;

	if (saved)
		g_variant_get(saved, SUMMARIES_TYPE, &inputs, &list);
	if (!is_current || inputs != hash_inputs(project, page_bytes))
		return mining_run(project,
				  &(struct mining){.page_bytes = page_bytes, .keeps_layout = is_current});

	GArray *summaries = g_array_new(FALSE, FALSE, sizeof(struct file_summary));
	const char *file = NULL;

	for (GVariant *bytes = NULL; g_variant_iter_next(list, "(^&ay@ay)", &file, &bytes);
	     g_variant_unref(bytes)) {
		g_array_append_vals(summaries, g_variant_get_data(bytes), 1);
		g_array_index(summaries, struct file_summary, summaries->len - 1).file = text_intern(file);
	}
	return summaries;
}

uint32_t mining_default_page_bytes(const struct project *project)
{
	g_autofree char *stored = store_get_setting(project->store, "page_size");

	return (uint32_t)(stored ? strtol(stored, NULL, 10) : sysconf(_SC_PAGESIZE));
}
