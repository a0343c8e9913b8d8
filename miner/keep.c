#include "miner/keep.h"

#include "common/each.h"

/* A unit that grew by more than this part of a page leaves its group, rather than push many others out. A
 * changed function does so at block grain, where it is no longer cut. */
enum { GROWTH_DIVISOR = 4 };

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

/* Moves the present units of the earlier group that begins at `*cursor` to `page`, or to `grown`. */
static void match_group(const struct program *program, const GPtrArray *earlier, guint *cursor,
			GPtrArray *page, GPtrArray *grown, uint32_t page_bytes)
{
	uint32_t group = ((const struct unit *)earlier->pdata[*cursor])->group;

	for (const struct unit *old;
	     *cursor < earlier->len && (old = earlier->pdata[*cursor])->group == group; ++*cursor) {
		uint32_t index = program_find_unit(program, old->object, old->symbol);
		struct unit *unit = index == NO_UNIT ? NULL : program->units->pdata[index];

		if (!unit || !group || unit->group || unit->tier != TIER_SERVING)
			continue;
		unit->group = group;
		unit->companion = old->companion;
		unit->companion_share = old->companion_share;
		g_ptr_array_add(unit->size_bytes > old->size_bytes + page_bytes / GROWTH_DIVISOR ? grown
												 : page,
				unit);
	}
}

void keep_groups(const struct program *program, const struct layout *earlier, uint32_t page_bytes,
		 GPtrArray *grouped)
{
	g_autoptr(GPtrArray) pages = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
	GPtrArray *spill = NULL;
	uint32_t group = 0;

	for (guint cursor = 0; cursor < earlier->units->len;) {
		g_autoptr(GPtrArray) evicted = g_ptr_array_new();
		GPtrArray *page = pages_add(pages);

		match_group(program, earlier->units, &cursor, page, evicted, page_bytes);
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
