/* Training runs, into the database and back. */
#include "store/query.h"

#include "common/bytes.h"
#include "common/diag.h"
#include "common/each.h"
#include "runtime/arena.h"

static void add_hits(struct store *store, int64_t run_id, const GArray *hits)
{
	const struct hit *previous = NULL;
	int64_t file_id = 0, function_id = 0;

	FOR_EACH (struct hit, hit, hits) {
		if (!previous || hit->file != previous->file)
			file_id = QUERY(store,
					"INSERT INTO file (path) VALUES (?) "
					"ON CONFLICT DO UPDATE SET path = path RETURNING id",
					"t", hit->file);
		if (!previous || hit->object != previous->object || hit->symbol != previous->symbol ||
		    hit->shape != previous->shape)
			function_id = QUERY(
				store,
				"INSERT INTO function (object, symbol, shape, callees) VALUES (?, ?, ?, ?) "
				"ON CONFLICT DO UPDATE SET callees = excluded.callees RETURNING id",
				"ttit", hit->object, hit->symbol, (int64_t)hit->shape, hit->callees);
		QUERY(store, "INSERT INTO hit VALUES (?, ?, ?, ?, ?, ?, ?)", "iiiiiii", run_id,
		      (int64_t)hit->event, file_id, function_id, (int64_t)hit->site, (int64_t)hit->phases,
		      (int64_t)hit->count);
		previous = hit;
	}
}

bool store_adopt_run(struct store *store, enum grain grain, const struct run *run)
{
	if (QUERY(store, "SELECT id FROM run WHERE uid = ?", "i", run->uid))
		return false;

	int64_t run_id = QUERY(store, "INSERT INTO run VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING id",
			       "itiiiiii", run->finished_at_s, grain_names[grain], (int64_t)run->kept_events,
			       (int64_t)run->skipped_events, (int64_t)run->lost_events, run->uid,
			       (int64_t)run->recorded_events, (int64_t)run->later_runs);

	add_hits(store, run_id, run->hits);
	FOR_EACH_POINTER (struct burst, burst, run->bursts)
		QUERY(store, "INSERT INTO burst VALUES (NULL, ?, ?, ?, ?)", "iiib", run_id,
		      (int64_t)burst->phase, (int64_t)burst->event_count, burst->packed);
	return true;
}

void store_add_run(struct store *store, enum grain grain, struct run *run)
{
	run->uid = QUERY(store, "SELECT random()", "");
	run->finished_at_s = g_get_real_time() / G_USEC_PER_SEC;
	run->recorded_events = run->kept_events;
	QUERY(store, "UPDATE run SET later_runs = later_runs + 1 WHERE grain = ?", "t", grain_names[grain]);
	store_adopt_run(store, grain, run);
	store_age_runs(store, grain);
}

static void load_function(struct store *store, int64_t function_id, struct hit *hit)
{
	sqlite3_stmt *rows = query_begin(
		store, "SELECT object, symbol, callees, shape FROM function WHERE id = ?", "i", function_id);

	while (query_step(store, rows)) {
		hit->object = query_text(rows, 0);
		hit->symbol = query_text(rows, 1);
		hit->callees = query_text(rows, 2);
		hit->shape = query_count(rows, 3);
	}
}

/* A function's hits come in a row, and its text is as long as they are many, so it is read once. */
static void load_hits(struct store *store, int64_t run_id, GArray *hits)
{
	sqlite3_stmt *rows = query_begin(
		store,
		"SELECT event, path, function, site, phases, count FROM hit JOIN file ON file.id = hit.file "
		"JOIN function ON function.id = hit.function WHERE run = ? ORDER BY event",
		"i", run_id);
	struct hit hit = {0};

	for (int64_t function_id = 0; query_step(store, rows);) {
		int64_t event = sqlite3_column_int64(rows, 0);

		if (!hit.symbol || function_id != sqlite3_column_int64(rows, 2))
			load_function(store, function_id = sqlite3_column_int64(rows, 2), &hit);
		hit.event = (uint32_t)event;
		hit.file = query_text(rows, 1);
		hit.site = (uint32_t)sqlite3_column_int64(rows, 3);
		hit.phases = (uint8_t)sqlite3_column_int(rows, 4);
		hit.count = query_count(rows, 5);
		if (event <= THREAD_BREAK || event > SITE_LIMIT)
			die("'%s' is damaged: it numbers an event %" G_GINT64_FORMAT, store->path, event);
		g_array_append_val(hits, hit);
	}
}

static void load_bursts(struct store *store, int64_t run_id, GPtrArray *bursts)
{
	sqlite3_stmt *rows = query_begin(
		store, "SELECT phase, event_count, events FROM burst WHERE run = ? ORDER BY id", "i", run_id);

	while (query_step(store, rows)) {
		struct burst *burst = g_new(struct burst, 1);
		const void *packed = sqlite3_column_blob(rows, 2);

		*burst = (struct burst){(enum phase)sqlite3_column_int(rows, 0), query_count(rows, 1),
					g_bytes_new(packed, (size_t)sqlite3_column_bytes(rows, 2))};
		g_ptr_array_add(bursts, burst);
	}
}

static sqlite3_stmt *select_runs(struct store *store, enum grain grain)
{
	return query_begin(store,
			   "SELECT id, kept_events, skipped_events, lost_events, finished_at, uid, "
			   "recorded_events, later_runs FROM run "
			   "WHERE grain = ? ORDER BY finished_at, id",
			   "t", grain_names[grain]);
}

GPtrArray *store_load_runs(struct store *store, enum grain grain)
{
	GPtrArray *runs = g_ptr_array_new_with_free_func((GDestroyNotify)run_free);

	for (sqlite3_stmt *rows = select_runs(store, grain); query_step(store, rows);) {
		struct run *run = run_new();

		run->kept_events = query_count(rows, 1);
		run->skipped_events = query_count(rows, 2);
		run->lost_events = query_count(rows, 3);
		run->finished_at_s = sqlite3_column_int64(rows, 4);
		run->uid = sqlite3_column_int64(rows, 5);
		run->recorded_events = query_count(rows, 6);
		run->later_runs = query_count(rows, 7);
		load_hits(store, sqlite3_column_int64(rows, 0), run->hits);
		load_bursts(store, sqlite3_column_int64(rows, 0), run->bursts);
		g_ptr_array_add(runs, run);
	}
	return runs;
}

uint64_t store_digest_runs(struct store *store, enum grain grain)
{
	uint64_t digest = 0;

	for (sqlite3_stmt *rows = select_runs(store, grain); query_step(store, rows);)
		for (int column = 0; column < sqlite3_column_count(rows); column++)
			digest = hash_text(digest, query_text(rows, column));
	return digest;
}
