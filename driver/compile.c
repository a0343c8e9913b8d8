#include "driver/compile.h"

#include "common/bytes.h"
#include "common/each.h"
#include "common/files.h"
#include "common/process.h"
#include "driver/blocks.h"
#include "driver/cache.h"
#include "driver/guide.h"
#include "driver/lto.h"
#include "driver/rehearsal.h"
#include "driver/split.h"
#include "instrumenter/function_tracers.h"
#include "instrumenter/gates.h"

#include <stdio.h>

typedef bool object_maker(struct compilation *work);

static uint64_t object_key(const struct compilation *work, uint64_t variant)
{
	return hash_bytes(work->key ^ work->toolchain->slicer_key, &variant, sizeof variant);
}

/* Makes the object and its record, unless the cache has both from the same inputs and the same Slicer. */
static bool make_cached(struct compilation *work, const char *kind, uint64_t variant, object_maker *make)
{
	const char *state = work->settings->state;
	uint64_t key = object_key(work, variant);
	g_autoptr(GVariant) notes = NULL;
	g_autoptr(GBytes) object = work->is_cacheable ? cache_get(state, key, kind, &notes) : NULL;

	if (object) {
		g_autoptr(GVariant) record = NULL;

		g_free(work->diagnostics);
		g_variant_get(notes, "(^ayv)", &work->diagnostics, &record);
		object_record_free(work->record);
		work->record = object_record_unpack(record);
		path_remove(work->object);
		file_write_bytes(work->object, object);
		return true;
	}
	if (!make(work))
		return false;
	if (work->is_cacheable && (object = file_read(work->object)))
		cache_put(state, key, kind, object,
			  g_variant_new("(^ayv)", work->diagnostics, object_record_pack(work->record)));
	return true;
}

static bool make_from_assembly(struct compilation *work)
{
	return step_compile(work) && blocks_make_object(work, work->assembly);
}

/* Every tree starts from the same assembly, so the compiler runs once for all three. */
static bool make_at_block_grain(struct compilation *work)
{
	const struct build_settings *settings = work->settings;

	blocks_require_target(work->toolchain);
	if (lto_is_on(work->toolchain->command))
		return make_cached(work, "object", 0, lto_make_object);
	if (settings->tree == TREE_TRACED)
		return make_cached(work, "traced", GRAIN_BLOCK, make_from_assembly);
	if (settings->tree == TREE_OPTIMIZED) {
		uint64_t plan = cut_plan_hash(settings->state, work->record->name);

		return make_cached(work, plan ? "cut" : "object", plan, make_from_assembly);
	}

	if (!make_cached(work, "object", 0, make_from_assembly) || !step_compile(work))
		return false;
	blocks_remember(work, work->assembly);
	return true;
}

/* The source names of the functions that have code of their own. */
static GHashTable *list_emitted(const GPtrArray *units)
{
	GHashTable *emitted = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

	FOR_EACH_POINTER (struct unit, unit, units) {
		g_auto(GStrv) names = g_strsplit(unit->names, " ", 0);

		for (char **name = names; *name; name++)
			g_hash_table_add(emitted, symbol_stem(*name));
	}
	return emitted;
}

static void copy_shapes(GArray *functions, const GPtrArray *units)
{
	g_autoptr(GHashTable) by_symbol = g_hash_table_new(g_str_hash, g_str_equal);

	FOR_EACH_POINTER (struct unit, unit, units)
		g_hash_table_insert(by_symbol, (void *)unit->symbol, unit);
	FOR_EACH (struct traced_function, function, functions) {
		const struct unit *unit = g_hash_table_lookup(by_symbol, function->symbol);

		function->shape = unit ? unit->shape : 0;
	}
}

static void keep_source(const struct compilation *work, const GString *text)
{
	g_autofree char *name = g_strconcat(work->record->name, ".i", NULL);
	g_autofree char *path = g_build_filename(work->settings->state, "sources", name, NULL);

	file_write(path, text->str, text->len);
}

/* Follows the plain object, whose record it takes over. */
static bool make_traced(struct compilation *work)
{
	struct object_record *record = work->record;
	g_autoptr(GHashTable) emitted = record->is_lto ? NULL : list_emitted(record->units);
	g_autoptr(GString) text = function_tracers_insert(g_bytes_get_data(work->preprocessed, NULL),
							  g_bytes_get_size(work->preprocessed), emitted,
							  record->functions, &work->error);

	if (!text)
		return false;
	record->id = hash_bytes(work->key, text->str, text->len);
	copy_shapes(record->functions, record->units);
	g_ptr_array_set_size(record->units, 0);

	g_autofree char *gates = gates_define(record->id, record->functions);
	g_autofree char *quoted = g_strescape(gates, NULL);
	g_autofree char *path = scratch_path(".i");
	GPtrArray *arguments = step_options(work, ROLE_OPTION | ROLE_TARGET);

	g_string_append_printf(text, "\n__asm__(\"%s\");\n", quoted);
	if (work->settings->keeps_sources)
		keep_source(work, text);
	file_write(path, text->str, text->len);
	arguments_add(arguments, "-w", "-g0", "-fno-lto", NULL);
	return step_run(work, arguments, "-c", "cpp-output", path, work->object);
}

/* Follows step_preprocess(). */
static bool make_object(struct compilation *work)
{
	const struct build_settings *settings = work->settings;

	if (settings->tree == TREE_PROFILING)
		return make_cached(work, "object", 0, guide_make_counting_object);
	if (settings->grain == GRAIN_BLOCK)
		return make_at_block_grain(work);
	if (settings->split == SPLIT_AND_BUILD)
		return make_cached(work, "split", 0, split_make_object);
	if (!make_cached(work, "object", 0,
			 lto_is_on(work->toolchain->command) ? lto_make_object : make_from_assembly))
		return false;
	if (settings->split == SPLIT_AND_KEEP)
		split_keep_sources(work);
	if (settings->tree != TREE_TRACED)
		return true;
	work->is_cacheable &= !settings->keeps_sources;
	return make_cached(work, "traced", GRAIN_FUNCTION, make_traced);
}

/* The cache is pruned before the traced tree is built, so an unchanged file's traced object is marked now. */
static void provide_for_later_trees(const struct compilation *work)
{
	g_free(cache_path(work->settings->state, object_key(work, work->settings->grain), "traced"));
	if (build_settings_lead(work->settings))
		rehearsal_note(work);
}

static struct compilation compilation_begin(const struct toolchain *toolchain,
					    const struct compile_request *request)
{
	return (struct compilation){.toolchain = toolchain,
				    .settings = toolchain->settings,
				    .source = request->source,
				    .object = request->object,
				    .target = request->target,
				    .record = object_record_new(request->name, path_name(request->source))};
}

void compile_rehearse(const struct toolchain *toolchain, const struct compile_request *request)
{
	COMPILATION work = compilation_begin(toolchain, request);
	g_autoptr(GBytes) dependencies = step_recall(&work);

	if (dependencies)
		make_object(&work);
}

int compile_run(const struct toolchain *toolchain, const struct compile_request *request)
{
	COMPILATION work = compilation_begin(toolchain, request);
	int status = 0;

	rehearsal_drop(&work);
	if (step_preprocess(&work) && make_object(&work)) {
		fputs(work.diagnostics, stderr);
		if (!build_settings_follow(work.settings))
			provide_for_later_trees(&work);
	} else {
		/* This also gives a file that does not compile its true messages and status. */
		status = step_run_original(&work, NULL);
		object_record_free(work.record);
		work.record = object_record_new(request->name, path_name(request->source));
		object_record_blame(work.record, request->source, work.error);
	}
	if (status == 0)
		object_record_save(work.record, work.settings->state, work.settings->tree);
	return status;
}
