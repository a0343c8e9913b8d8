/* The latest layout, into the database and back. */
#include "store/query.h"

#include "common/each.h"

void store_clear_layout(struct store *store)
{
	QUERY(store, "DELETE FROM placement", "");
	QUERY(store, "DELETE FROM fault_curve", "");
}

void store_add_layout(struct store *store, const struct layout *layout)
{
	int64_t file_id =
		QUERY(store, "UPDATE file SET code_address = ?, code_bytes = ? WHERE path = ? RETURNING id",
		      "iit", (int64_t)layout->code_address, (int64_t)layout->code_bytes, layout->file);
	int64_t position = 0;

	FOR_EACH_POINTER (struct unit, unit, layout->units)
		QUERY(store, "INSERT INTO placement VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
		      "iitttiiiiiitr", file_id, position++, unit->object, unit->symbol,
		      tier_names[unit->tier], (int64_t)unit->group, (int64_t)unit->offset,
		      (int64_t)unit->size_bytes, (int64_t)unit->padding_bytes, (int64_t)unit->touches,
		      (int64_t)unit->plain_address, unit->companion ?: "", unit->companion_share);
	FOR_EACH (struct fault_point, point, layout->curve)
		QUERY(store, "INSERT INTO fault_curve VALUES (?, ?, ?, ?)", "iiii", file_id,
		      (int64_t)point->memory_pages, (int64_t)point->before, (int64_t)point->after);
}

static enum tier tier_named(const char *name)
{
	enum tier tier = TIER_SERVING;

	while (tier < TIER_UNSEEN && !g_str_equal(tier_names[tier], name))
		tier++;
	return tier;
}

static GPtrArray *load_units(struct store *store, int64_t file_id)
{
	GPtrArray *units = units_new();
	sqlite3_stmt *rows = query_begin(
		store,
		"SELECT object, symbol, tier, page_group, offset_bytes, size_bytes, padding_bytes, touches, "
		"plain_address, companion, companion_share FROM placement WHERE file = ? ORDER BY position",
		"i", file_id);

	while (query_step(store, rows)) {
		struct unit unit = {
			.object = query_text(rows, 0),
			.symbol = query_text(rows, 1),
			.tier = tier_named(query_text(rows, 2)),
			.group = (uint32_t)query_count(rows, 3),
			.offset = query_count(rows, 4),
			.size_bytes = query_count(rows, 5),
			.padding_bytes = query_count(rows, 6),
			.touches = query_count(rows, 7),
			.plain_address = query_count(rows, 8),
			.companion = *query_text(rows, 9) ? query_text(rows, 9) : NULL,
			.companion_share = sqlite3_column_double(rows, 10),
		};

		g_ptr_array_add(units, g_memdup2(&unit, sizeof unit));
	}
	return units;
}

static GArray *load_curve(struct store *store, int64_t file_id)
{
	GArray *curve = g_array_new(FALSE, FALSE, sizeof(struct fault_point));
	sqlite3_stmt *rows = query_begin(store,
					 "SELECT memory_pages, plain_faults, optimized_faults FROM "
					 "fault_curve WHERE file = ? ORDER BY 1",
					 "i", file_id);

	while (query_step(store, rows))
		g_array_append_vals(curve,
				    &(struct fault_point){query_count(rows, 0), query_count(rows, 1),
							  query_count(rows, 2)},
				    1);
	return curve;
}

GPtrArray *store_load_layouts(struct store *store)
{
	GPtrArray *layouts = layouts_new();
	sqlite3_stmt *rows = query_begin(store,
					 "SELECT id, path, code_address, code_bytes FROM file WHERE id IN "
					 "(SELECT file FROM placement) ORDER BY path",
					 "");

	while (query_step(store, rows)) {
		int64_t file_id = sqlite3_column_int64(rows, 0);
		struct layout layout = {query_text(rows, 1), load_units(store, file_id), query_count(rows, 2),
					query_count(rows, 3), load_curve(store, file_id)};

		g_ptr_array_add(layouts, g_memdup2(&layout, sizeof layout));
	}
	return layouts;
}
