#include "miner/keep.h"

#include "common/bytes.h"
#include "common/each.h"

#include <math.h>

/* A unit that grew by more than this part of a page leaves its group, rather than push many others out. */
enum { GROWTH_DIVISOR = 4 };

static const double renaming_cost = 1.22;

static GPtrArray *pages_add(GPtrArray *pages)
{
	g_ptr_array_add(pages, g_ptr_array_new());
	return pages->pdata[pages->len - 1];
}

/* Whether every unit starts on the one page, with no padding. */
static bool fit(const GPtrArray *page, uint32_t page_bytes)
{
	uint64_t end = 0;

	FOR_EACH_POINTER (struct unit, unit, page) {
		uint64_t offset = unit_offset_after(unit, end, page_bytes);

		if (offset >= page_bytes)
			return false;
		end = offset + unit->size_bytes;
	}
	return true;
}

static struct unit *take_coolest(GPtrArray *page)
{
	guint coolest = 0;

	for (guint i = 1; i < page->len; i++) {
		const struct unit *unit = page->pdata[i], *least = page->pdata[coolest];

		if (unit->touches * least->size_bytes < least->touches * unit->size_bytes)
			coolest = i;
	}
	return g_ptr_array_remove_index(page, coolest);
}

/* `spill` is the latest page of evicted units, or NULL. Returns the same afterwards. */
static GPtrArray *spill_unit(GPtrArray *pages, GPtrArray *spill, struct unit *unit, uint32_t page_bytes)
{
	if (spill) {
		g_ptr_array_add(spill, unit);
		if (fit(spill, page_bytes))
			return spill;
		g_ptr_array_remove_index(spill, spill->len - 1);
	}
	spill = pages_add(pages);
	g_ptr_array_add(spill, unit);
	return spill;
}

static double ratio(uint64_t a, uint64_t b)
{
	return (double)(MAX(a, b) + 1) / (double)(MIN(a, b) + 1);
}

/* 1 if they are the same. Heat weighs four times as much as size. It is cheap, since a function may have
 * thousands of slices. */
static double distance(const struct unit *unit, const struct unit *old)
{
	double heat = ratio(unit->touches, old->touches);

	return heat * heat * heat * heat * ratio(unit->size_bytes, old->size_bytes) *
	       (unit->symbol == old->symbol ? 1 : renaming_cost);
}

static struct unit *find_likest(const struct unit *unit, const GPtrArray *olds)
{
	struct unit *best = NULL;
	double least = INFINITY;

	FOR_EACH_POINTER (struct unit, old, olds) {
		double now = distance(unit, old);

		best = now < least ? old : best;
		least = MIN(least, now);
	}
	return best;
}

static void *function_key(const struct unit *unit)
{
	const char *function = symbol_function(unit->symbol);

	return (void *)hash_text((uintptr_t)unit->object, function);
}

static void table_append(GHashTable *table, void *key, void *value)
{
	if (!g_hash_table_contains(table, key))
		g_hash_table_insert(table, key, g_ptr_array_new());
	g_ptr_array_add(g_hash_table_lookup(table, key), value);
}

/* Maps each earlier unit to the serving units that take its place. A changed function's slices are numbered
 * anew, so each goes where the one most like it was. */
static GHashTable *find_heirs(const struct program *program, const struct layout *earlier)
{
	g_autoptr(GHashTable) by_function =
		g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
	GHashTable *heirs = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);

	FOR_EACH_POINTER (struct unit, old, earlier->units)
		if (old->tier == TIER_SERVING)
			table_append(by_function, function_key(old), old);
	FOR_EACH_POINTER (struct unit, unit, program->units) {
		const GPtrArray *candidates = unit->tier == TIER_SERVING
						      ? g_hash_table_lookup(by_function, function_key(unit))
						      : NULL;

		if (candidates)
			table_append(heirs, find_likest(unit, candidates), unit);
	}
	return heirs;
}

/* Moves the heirs of the earlier group that begins at `*cursor` to `page`, or to `grown`. */
static void match_group(GHashTable *heirs, const GPtrArray *earlier, guint *cursor, GPtrArray *page,
			GPtrArray *grown, uint32_t page_bytes)
{
	uint32_t group = ((const struct unit *)earlier->pdata[*cursor])->group;

	for (const struct unit *old;
	     *cursor < earlier->len && (old = earlier->pdata[*cursor])->group == group; ++*cursor) {
		const GPtrArray *units = group ? g_hash_table_lookup(heirs, old) : NULL;

		for (guint i = 0; units && i < units->len; i++) {
			struct unit *unit = units->pdata[i];

			unit->companion = old->companion;
			unit->companion_share = old->companion_share;
			g_ptr_array_add(unit->size_bytes > old->size_bytes + page_bytes / GROWTH_DIVISOR
						? grown
						: page,
					unit);
		}
	}
}

void keep_groups(const struct program *program, const struct layout *earlier, uint32_t page_bytes,
		 GPtrArray *grouped)
{
	g_autoptr(GHashTable) heirs = find_heirs(program, earlier);
	g_autoptr(GPtrArray) pages = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
	GPtrArray *spill = NULL;
	uint32_t group = 0;

	for (guint cursor = 0; cursor < earlier->units->len;) {
		g_autoptr(GPtrArray) evicted = g_ptr_array_new();
		GPtrArray *page = pages_add(pages);

		match_group(heirs, earlier->units, &cursor, page, evicted, page_bytes);
		while (!fit(page, page_bytes))
			g_ptr_array_add(evicted, take_coolest(page));
		FOR_EACH_POINTER (struct unit, unit, evicted)
			spill = spill_unit(pages, spill, unit, page_bytes);
	}
	FOR_EACH_POINTER (GPtrArray, page, pages) {
		group += page->len > 0;
		FOR_EACH_POINTER (struct unit, unit, page)
			unit->group = group;
		g_ptr_array_extend(grouped, page, NULL, NULL);
	}
}
