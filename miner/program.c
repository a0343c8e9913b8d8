#include "miner/program.h"

#include "common/bytes.h"
#include "common/each.h"

#include <string.h>

static guint unit_hash(const void *key)
{
	const struct unit *unit = key;

	return g_direct_hash(unit->object) * 31 + g_direct_hash(unit->symbol);
}

static gboolean unit_equal(const void *left, const void *right)
{
	const struct unit *a = left, *b = right;

	return a->object == b->object && a->symbol == b->symbol;
}

static void index_unit(struct program *program, uint32_t index)
{
	const struct unit *unit = program->units->pdata[index];
	g_auto(GStrv) names = g_strsplit(unit->names, " ", 0);

	if (!g_hash_table_contains(program->indexes, unit))
		g_hash_table_insert(program->indexes, (void *)unit, GUINT_TO_POINTER(index + 1));
	for (char **name = names; *name; name++) {
		GArray *indexes = (GArray *)program_find(program, *name);

		if (!indexes) {
			indexes = g_array_new(FALSE, FALSE, sizeof(uint32_t));
			g_hash_table_insert(program->units_by_stem, symbol_stem(*name), indexes);
		}
		if (!indexes->len || g_array_index(indexes, uint32_t, indexes->len - 1) != index)
			g_array_append_val(indexes, index);
	}
}

static void find_guests(struct program *program)
{
	const GPtrArray *units = program->units;

	for (uint32_t guest = 0; guest < units->len; guest++) {
		if (!unit_is_guest(units->pdata[guest]))
			continue;
		for (uint32_t i = 0; i < units->len; i++)
			if (words_include(((const struct unit *)units->pdata[i])->references,
					  ((const struct unit *)units->pdata[guest])->symbol))
				program->guests[i] = guest + 1;
	}
}

struct program *program_new(const char *file, GPtrArray *units, GHashTable *lto_objects)
{
	struct program *program = g_new(struct program, 1);

	*program = (struct program){
		.file = text_intern(file),
		.units = units,
		.stretches = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref),
		.last_touched = NO_UNIT,
		.indexes = g_hash_table_new(unit_hash, unit_equal),
		.guests = g_new0(uint32_t, units->len),
		.lto_objects = g_hash_table_ref(lto_objects),
		.units_by_stem =
			g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_array_unref),
		.traced_objects = g_hash_table_new(NULL, NULL),
		.touches = g_array_new(FALSE, FALSE, sizeof(uint32_t)),
	};
	for (uint32_t i = 0; i < units->len; i++)
		index_unit(program, i);
	find_guests(program);
	return program;
}

void program_free(struct program *program)
{
	g_ptr_array_unref(program->units);
	g_ptr_array_unref(program->stretches);
	g_hash_table_unref(program->indexes);
	g_hash_table_unref(program->units_by_stem);
	g_hash_table_unref(program->traced_objects);
	g_hash_table_unref(program->lto_objects);
	g_array_unref(program->touches);
	g_free(program->guests);
	g_free(program);
}

struct program *programs_find(const GPtrArray *programs, const char *file)
{
	FOR_EACH_POINTER (struct program, program, programs)
		if (program->file == file)
			return program;
	return NULL;
}

const GArray *program_find(const struct program *program, const char *name)
{
	g_autofree char *stem = symbol_stem(name);

	return g_hash_table_lookup(program->units_by_stem, stem);
}

uint32_t program_find_unit(const struct program *program, const char *object, const char *symbol)
{
	return GPOINTER_TO_UINT(g_hash_table_lookup(program->indexes,
						    &(struct unit){.object = object, .symbol = symbol})) -
	       1;
}

bool program_compiled_together(const struct program *program, const char *a, const char *b)
{
	return a == b || (g_hash_table_contains(program->lto_objects, a) &&
			  g_hash_table_contains(program->lto_objects, b));
}

bool words_include(const char *words, const char *word)
{
	size_t length = strlen(word);

	for (const char *at = words; length && (at = strstr(at, word)); at += length)
		if ((at == words || at[-1] == ' ') && (at[length] == ' ' || at[length] == '\0'))
			return true;
	return false;
}

struct unit *program_resolve(const struct program *program, const struct unit *user, const char *name)
{
	const GArray *indexes = program_find(program, name);
	struct unit *any = NULL, *traced = NULL;
	unsigned count = 0, traced_count = 0;

	if (!indexes)
		return NULL;
	FOR_EACH (uint32_t, index, indexes) {
		struct unit *unit = program->units->pdata[*index];

		if (!words_include(unit->names, name))
			continue;
		if (unit->object == user->object)
			return unit;
		any = unit, count++;
		if (g_hash_table_contains(program->traced_objects, unit->object))
			traced = unit, traced_count++;
	}
	return count == 1 ? any : traced_count == 1 ? traced : NULL;
}
