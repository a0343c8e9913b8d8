#include "driver/mining.h"

#include "common/bytes.h"
#include "common/diag.h"
#include "common/each.h"
#include "common/files.h"
#include "driver/cutting.h"
#include "driver/records.h"
#include "miner/blocks.h"
#include "miner/calls.h"
#include "miner/miner.h"
#include "store/store.h"

#include <unistd.h>

/* Kept beside the plans, so that `slicer build` can report on them without mining again. */
#define SUMMARIES_TYPE "(ta(ayay))"

void mining_require_traces(const struct project *project)
{
	if (!store_digest_runs(project->store, project->grain))
		die("'%s' holds no traces at %s grain; run 'slicer replay' or 'slicer record' first",
		    project->layout, grain_names[project->grain]);
}

/* A static function is told from its namesakes by its source file's name. */
static const struct object_symbol *find_symbol(GHashTable *symbols, const struct unit *unit,
					       const char *source)
{
	const char *slice = strstr(unit->symbol, ".slice.");
	g_autofree char *function =
		g_strndup(unit->symbol, slice ? (size_t)(slice - unit->symbol) : strlen(unit->symbol));
	const GPtrArray *namesakes = g_hash_table_lookup(symbols, text_intern(function));

	if (!namesakes)
		return NULL;
	FOR_EACH_POINTER (struct object_symbol, symbol, namesakes)
		if (symbol->source == source)
			return symbol;
	return namesakes->pdata[0];
}

/* The file's units are those whose symbols it has. NULL if the plain build no longer links it. */
static struct program *program_load(const struct project *project, enum tree tree, const char *file,
				    const GPtrArray *objects)
{
	OWNED(object) linked = link_record_load(project->state, tree, file);
	g_autoptr(GHashTable) symbols =
		g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);

	if (!linked)
		return NULL;
	FOR_EACH (struct object_symbol, symbol, linked->symbols) {
		if (!g_hash_table_contains(symbols, symbol->name))
			g_hash_table_insert(symbols, (void *)symbol->name, g_ptr_array_new());
		g_ptr_array_add(g_hash_table_lookup(symbols, symbol->name), symbol);
	}

	GPtrArray *units = units_new();
	g_autoptr(GHashTable) lto_objects = g_hash_table_new(NULL, NULL);
	/* Code that a link generated belongs to that file alone. */
	g_autofree char *own_pieces = g_strconcat(file, "(", NULL);

	FOR_EACH_POINTER (struct object_record, object, objects) {
		if (object->is_lto && *object->source == '\0' && !g_str_has_prefix(object->name, own_pieces))
			continue;
		if (object->is_lto)
			g_hash_table_add(lto_objects, (void *)object->name);
		FOR_EACH_POINTER (struct unit, unit, object->units) {
			const struct object_symbol *symbol = find_symbol(symbols, unit, object->source);

			if (!symbol || !unit->size_bytes)
				continue;
			struct unit *copy = g_memdup2(unit, sizeof *unit);

			copy->plain_address += symbol->address;
			g_ptr_array_add(units, copy);
		}
	}
	return program_new(file, units, lto_objects);
}

static GPtrArray *programs_load(const struct project *project, enum tree tree, const GPtrArray *runs,
				const GPtrArray *objects)
{
	g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
	GPtrArray *programs = g_ptr_array_new_with_free_func((GDestroyNotify)program_free);

	FOR_EACH_POINTER (struct run, run, runs) {
		FOR_EACH (struct hit, hit, run->hits) {
			struct program *program = g_hash_table_add(seen, (void *)hit->file)
							  ? program_load(project, tree, hit->file, objects)
							  : NULL;

			if (program)
				g_ptr_array_add(programs, program);
		}
	}
	return programs;
}

static GPtrArray *programs_read(const struct project *project, enum tree tree, const GPtrArray *runs)
{
	g_autoptr(GPtrArray) objects = object_records_load(project->state, tree);
	g_autoptr(GPtrArray) profiles = project->grain == GRAIN_BLOCK ? blocks_profile(runs) : NULL;

	if (profiles)
		cutting_run(project, objects, profiles);

	struct object_record *guests = guest_record_load(project->state);

	if (guests)
		g_ptr_array_add(objects, guests);

	GPtrArray *programs = programs_load(project, tree, runs, objects);

	if (profiles)
		blocks_read(runs, profiles, programs);
	else
		calls_read(runs, programs);
	return programs;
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
	for (int m = 0; m < MEMORY_SIZES; m++) {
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

GArray *mining_run(struct project *project, enum tree units_from, uint32_t page_bytes)
{
	progress("Reading the traces");
	plans_remove(project->state);

	g_autoptr(GPtrArray) runs = store_load_runs(project->store, project->grain);
	g_autoptr(GPtrArray) programs = programs_read(project, units_from, runs);
	g_autofree char *page_setting = g_strdup_printf("%u", page_bytes);
	GArray *summaries = g_array_new(FALSE, FALSE, sizeof(struct file_summary));

	store_clear_layout(project->store);
	FOR_EACH_POINTER (struct program, program, programs) {
		progress("Laying out %s", program->file);

		g_autoptr(GPtrArray) order = miner_lay_out(program, page_bytes);

		if (!order->len)
			continue;

		struct file_summary summary = summarize(program, page_bytes, sampling_ratio(runs));

		g_array_append_val(summaries, summary);
		store_add_layout(project->store, program->file, order);
		plan_save(order, page_bytes, project->state, program->file);
	}
	if (!summaries->len)
		die("the traces in '%s' match no code of this build; run 'slicer instrument' and train again",
		    project->layout);
	g_array_sort(summaries, compare_summaries);
	store_set_setting(project->store, "page_size", page_setting);
	if (units_from == TREE_PLAIN)
		summaries_save(project, page_bytes, summaries);
	return summaries;
}

GArray *mining_run_if_needed(struct project *project, uint32_t page_bytes)
{
	g_autofree char *path = summaries_path(project);
	g_autoptr(GVariant) saved = file_read_variant(path, SUMMARIES_TYPE);
	g_autoptr(GVariantIter) list = NULL;
	g_autofree char *stored = store_get_setting(project->store, "page_size");
	uint64_t inputs = 0;

	if (saved)
		g_variant_get(saved, SUMMARIES_TYPE, &inputs, &list);
	if (!stored || inputs != hash_inputs(project, page_bytes))
		return mining_run(project, TREE_PLAIN, page_bytes);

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
