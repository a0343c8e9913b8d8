#include "release/page_map.h"

#include "common/each.h"

static GArray *map_new(uint64_t size_bytes, uint32_t page_bytes)
{
	GArray *map = g_array_new(FALSE, TRUE, sizeof(struct mapped_page));

	g_array_set_size(map, round_up(size_bytes, page_bytes) / page_bytes);
	FOR_EACH (struct mapped_page, page, map)
		page->tier = TIER_UNSEEN;
	return map;
}

static void map_add(GArray *map, const struct unit *unit, uint64_t offset, uint32_t page_bytes)
{
	uint64_t last = (offset + MAX(unit->size_bytes, 1) - 1) / page_bytes;

	for (uint64_t i = offset / page_bytes; i <= last && i < map->len; i++) {
		struct mapped_page *page = &g_array_index(map, struct mapped_page, i);

		page->tier = MIN(page->tier, unit->tier);
		page->touches += unit->touches;
	}
}

GArray *page_map_before(const struct layout *layout, uint32_t page_bytes)
{
	uint64_t start = layout->code_address / page_bytes * page_bytes;
	GArray *map = map_new(layout->code_address + layout->code_bytes - start, page_bytes);

	FOR_EACH_POINTER (struct unit, unit, layout->units)
		map_add(map, unit, unit->plain_address - start, page_bytes);
	return map;
}

GArray *page_map_after(const struct layout *layout, uint32_t page_bytes)
{
	uint64_t end = 0, unmoved_bytes = layout->code_bytes;

	FOR_EACH_POINTER (struct unit, unit, layout->units) {
		end = MAX(end, unit->offset + unit->size_bytes);
		unmoved_bytes -= MIN(unmoved_bytes, unit->size_bytes);
	}

	GArray *map = map_new(end + unmoved_bytes, page_bytes);

	FOR_EACH_POINTER (struct unit, unit, layout->units)
		map_add(map, unit, unit->offset, page_bytes);
	return map;
}

unsigned page_map_count_serving(const GArray *map)
{
	unsigned count = 0;

	FOR_EACH (struct mapped_page, page, map)
		count += page->tier == TIER_SERVING;
	return count;
}
