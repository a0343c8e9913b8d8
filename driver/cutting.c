#include "driver/cutting.h"

#include "common/diag.h"
#include "common/each.h"
#include "common/files.h"
#include "common/parallel.h"
#include "driver/binding.h"
#include "driver/blocks.h"
#include "driver/cache.h"

struct task {
	struct object_record *record;
	struct cut_plan *plan;
	char *failure;
};

static GHashTable *index_units(const GPtrArray *units)
{
	GHashTable *by_symbol = g_hash_table_new(NULL, NULL);

	FOR_EACH_POINTER (struct unit, unit, units)
		g_hash_table_insert(by_symbol, (void *)unit->symbol, unit);
	return by_symbol;
}

static void locate_slices(const struct cut_plan *plan, const GPtrArray *whole_units,
			  const GPtrArray *cut_units)
{
	g_autoptr(GHashTable) whole = index_units(whole_units);
	g_autoptr(GHashTable) cut = index_units(cut_units);

	FOR_EACH_POINTER (struct profile, profile, plan->profiles) {
		const struct unit *function = g_hash_table_lookup(whole, profile->symbol);

		FOR_EACH (struct slice_origin, origin, profile->slices) {
			struct unit *slice = g_hash_table_lookup(cut, origin->symbol);

			slice->plain_address = (uint64_t)(origin->place * (double)function->size_bytes);
		}
	}
}

/* A function that cutting leaves alone is empty among `cut_units`, and keeps the unit that it has. */
static void replace_units(GPtrArray *units, GPtrArray *cut_units)
{
	g_autoptr(GHashTable) by_symbol = index_units(units);

	FOR_EACH_POINTER (struct unit, unit, cut_units) {
		struct unit *whole = g_hash_table_lookup(by_symbol, unit->symbol);

		if (!whole)
			g_ptr_array_add(units, g_memdup2(unit, sizeof *unit));
		else if (unit->size_bytes)
			*whole = *unit;
	}
}

static void cut_object(void *data, void *shared)
{
	struct task *task = data;
	const struct build_settings *settings = shared;
	g_autoptr(GVariant) notes = NULL;
	g_autoptr(GBytes) assembly =
		cache_get(settings->state, task->record->assembly_key, BLOCKS_TO_MEASURE, &notes);
	OWNED(command) command = command_parse(task->record->assembler);
	struct toolchain toolchain = toolchain_identify(settings, command);
	g_autofree char *object = scratch_path(".o");
	COMPILATION work = {.toolchain = &toolchain,
			    .settings = settings,
			    .object = object,
			    .record = object_record_new(task->record->name, "")};

	if (assembly && blocks_make_cut(&work, assembly, task->plan, false)) {
		locate_slices(task->plan, task->record->units, work.record->units);
		replace_units(task->record->units, work.record->units);
		cut_plan_save(task->plan, settings->state, task->record->name);
		path_remove(object);
		return;
	}
	task->failure =
		g_strdup(work.error ? work.error->message : "its assembly is missing from .slicer/cache");
	FOR_EACH_POINTER (struct profile, profile, task->plan->profiles)
		g_array_set_size(profile->slices_of_blocks, 0);
}

static GArray *list_tasks(const struct project *project, const GPtrArray *objects, const GPtrArray *profiles)
{
	GArray *tasks = g_array_new(FALSE, TRUE, sizeof(struct task));
	g_autoptr(GHashTable) plans = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)cut_plan_free);
	OWNED(binding) binding = binding_load(project->state, base_tree(project->pgo));

	FOR_EACH_POINTER (struct profile, profile, profiles) {
		if (!g_hash_table_contains(plans, profile->object))
			g_hash_table_insert(plans, (void *)profile->object, cut_plan_new(g_ptr_array_new()));
		g_ptr_array_add(((struct cut_plan *)g_hash_table_lookup(plans, profile->object))->profiles,
				profile);
	}
	FOR_EACH_POINTER (struct object_record, record, objects) {
		struct task task = {.record = record};

		if (!record->assembler[0] ||
		    !g_hash_table_steal_extended(plans, record->name, NULL, (void **)&task.plan))
			continue;
		binding_choose(binding, record, task.plan->bound_symbols);
		g_array_append_val(tasks, task);
	}
	return tasks;
}

void cutting_run(const struct project *project, const GPtrArray *objects, const GPtrArray *profiles)
{
	g_autoptr(GArray) tasks = list_tasks(project, objects, profiles);
	struct build_settings settings = {.state = project->state, .grain = GRAIN_BLOCK};

	progress("Cutting %u objects", tasks->len);
	parallel_run(cut_object, tasks->data, tasks->len, sizeof(struct task), &settings);
	FOR_EACH (struct task, task, tasks) {
		if (task->failure)
			warn("the functions of '%s' move whole: %s", task->record->name, task->failure);
		g_free(task->failure);
		cut_plan_free(task->plan);
	}
}
