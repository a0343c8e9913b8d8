#include "common/unit.h"

#include "common/bytes.h"
#include "common/each.h"

#include <string.h>

const char *const tier_names[TIERS] = {"serving", "start-stop", "likely", "unseen"};

GPtrArray *units_new(void)
{
	return g_ptr_array_new_with_free_func(g_free);
}

char *symbol_stem(const char *symbol)
{
	const char *mark = strstr(symbol, SHARED_STATIC_MARK);

	return g_strndup(symbol, mark ? (size_t)(mark - symbol) : strcspn(symbol, "."));
}

const char *symbol_function(const char *symbol)
{
	const char *slice = strstr(symbol, ".slice.");
	g_autofree char *function = g_strndup(symbol, slice ? (size_t)(slice - symbol) : strlen(symbol));

	return text_intern(function);
}

uint64_t unit_offset_after(const struct unit *unit, uint64_t end, uint64_t page_bytes)
{
	uint64_t offset = round_up(end, unit->align_bytes);
	bool spills = offset % page_bytes + unit->size_bytes > round_up(unit->size_bytes, page_bytes);

	return spills && unit->tier < TIER_LIKELY ? round_up(offset, page_bytes) : offset;
}

uint64_t units_place(GPtrArray *order, uint64_t page_bytes)
{
	uint64_t end = 0;
	uint32_t group = 0;

	FOR_EACH_POINTER (struct unit, unit, order) {
		uint64_t start = unit->group && unit->group != group ? round_up(end, page_bytes) : end;

		unit->offset = unit_offset_after(unit, start, page_bytes);
		unit->padding_bytes =
			unit->offset > round_up(end, unit->align_bytes) ? unit->offset - end : 0;
		end = unit->offset + unit->size_bytes;
		group = unit->group;
	}
	return end;
}
