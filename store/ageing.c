/* Newer training outweighs older, and the database stays bounded. The miner weighs every stored event alike,
 * so a run loses weight by losing bursts, evenly over its length. What it reached is kept until it expires.
 */
#include "store/query.h"

#include "common/each.h"

#include <math.h>

enum { HALF_LIFE_S = 14 * 24 * 60 * 60, MOST_RUNS = 128, LEAST_ROOM_EVENTS = 256 << 20 };

static const double weight_per_later_run = 0.9, least_weight = 1.0 / 32;

struct weighed_run {
	int64_t id;
	double weight, recorded_events, kept_events;
};

static int compare_weights(const void *a, const void *b)
{
	return COMPARE(((const struct weighed_run *)b)->weight, ((const struct weighed_run *)a)->weight);
}

/* Heaviest first. Age counts from the newest run, so a database that is left alone loses nothing. */
static GArray *weigh_runs(struct store *store, enum grain grain)
{
	GArray *runs = g_array_new(FALSE, FALSE, sizeof(struct weighed_run));
	sqlite3_stmt *rows = query_begin(
		store,
		"SELECT id, later_runs, max(finished_at) OVER () - finished_at, recorded_events, kept_events "
		"FROM run WHERE grain = ? ORDER BY id DESC",
		"t", grain_names[grain]);

	while (query_step(store, rows)) {
		double weight = pow(weight_per_later_run, sqlite3_column_double(rows, 1)) *
				exp2(-sqlite3_column_double(rows, 2) / HALF_LIFE_S);
		struct weighed_run run = {sqlite3_column_int64(rows, 0), weight,
					  sqlite3_column_double(rows, 3), sqlite3_column_double(rows, 4)};

		g_array_append_val(runs, run);
	}
	g_array_sort(runs, compare_weights);
	return runs;
}

/* Keeps a share of each phase's events, and at least one burst. Steps of the golden ratio, here 40503/65536,
 * put the bursts in an order whose every beginning is spread evenly. */
static void thin_run(struct store *store, int64_t run_id, double share)
{
	QUERY(store,
	      "DELETE FROM burst WHERE id IN (SELECT id FROM ("
	      "SELECT id, sum(event_count) OVER (PARTITION BY phase ORDER BY id * 40503 % 65536, id) - "
	      "event_count AS earlier, "
	      "sum(event_count) OVER (PARTITION BY phase) AS total FROM burst WHERE run = ?) "
	      "WHERE earlier > total * ?)",
	      "ir", run_id, share);
	QUERY(store,
	      "UPDATE run SET kept_events = now, skipped_events = skipped_events + kept_events - now "
	      "FROM (SELECT coalesce(sum(event_count), 0) AS now FROM burst WHERE run = ?1) WHERE id = ?1",
	      "i", run_id);
}

void store_age_runs(struct store *store, enum grain grain)
{
	g_autoptr(GArray) runs = weigh_runs(store, grain);
	double wanted_events = 0, room_events = LEAST_ROOM_EVENTS;

	while (runs->len > MOST_RUNS ||
	       (runs->len > 1 &&
		g_array_index(runs, struct weighed_run, runs->len - 1).weight < least_weight)) {
		QUERY(store, "DELETE FROM run WHERE id = ?", "i",
		      g_array_index(runs, struct weighed_run, runs->len - 1).id);
		g_array_set_size(runs, runs->len - 1);
	}
	QUERY(store, "DELETE FROM function WHERE id NOT IN (SELECT function FROM hit)", "");
	FOR_EACH (struct weighed_run, run, runs) {
		wanted_events += run->weight * run->recorded_events;
		room_events = MAX(room_events, run->recorded_events);
	}
	FOR_EACH (struct weighed_run, run, runs) {
		double events =
			run->weight * run->recorded_events * MIN(1, room_events / MAX(wanted_events, 1));

		if (events < run->kept_events)
			thin_run(store, run->id, events / run->kept_events);
	}
}
