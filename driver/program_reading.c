#include "driver/program_reading.h"

#include "common/bytes.h"
#include "common/each.h"
#include "driver/cutting.h"
#include "driver/records.h"
#include "miner/blocks.h"
#include "miner/calls.h"
#include "miner/stale.h"

/* A static function is told from its namesakes by its source file's name. A slice that the file lacks, as the
 * plain one does, is found by its function. */
static const struct object_symbol *find_symbol(GHashTable *symbols, const struct unit *unit,
					       const char *source)
{
	const char *function = symbol_function(unit->symbol);
	const GPtrArray *namesakes =
		g_hash_table_lookup(symbols, unit->symbol) ?: g_hash_table_lookup(symbols, function);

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

/* As the optimized tree was cut. */
static GPtrArray *profiles_load(const struct project *project, const GPtrArray *objects)
{
	GPtrArray *profiles = profiles_new();

	FOR_EACH_POINTER (struct object_record, object, objects) {
		OWNED(cut_plan) plan = cut_plan_load(project->state, TREE_OPTIMIZED, object->name);

		while (plan && plan->profiles->len)
			g_ptr_array_add(profiles, g_ptr_array_steal_index_fast(plan->profiles, 0));
	}
	return profiles;
}

static double measure_staleness(const GPtrArray *runs, const GPtrArray *objects, const GPtrArray *profiles)
{
	g_autoptr(GPtrArray) units = g_ptr_array_new();

	FOR_EACH_POINTER (struct object_record, object, objects)
		g_ptr_array_extend(units, object->units, NULL, NULL);
	return stale_share(runs, units, profiles);
}

GPtrArray *programs_read(const struct project *project, enum tree tree, const GPtrArray *runs, double share,
			 double *stale)
{
	g_autoptr(GPtrArray) objects = object_records_load(project->state, tree);
	g_autoptr(GPtrArray) profiles = NULL;

	if (project->grain == GRAIN_BLOCK)
		profiles = tree != TREE_OPTIMIZED ? blocks_profile(runs) : profiles_load(project, objects);
	if (profiles && tree != TREE_OPTIMIZED)
		cutting_run(project, objects, profiles);
	*stale = tree != TREE_OPTIMIZED ? measure_staleness(runs, objects, profiles) : 0;

	struct object_record *guests = guest_record_load(project->state);

	if (guests)
		g_ptr_array_add(objects, guests);

	GPtrArray *programs = programs_load(project, tree, runs, objects);

	if (profiles)
		blocks_read(runs, share, profiles, programs);
	else
		calls_read(runs, share, programs);
	return programs;
}
