#include "miner/stale.h"

#include "common/bytes.h"
#include "common/each.h"
#include "common/unit.h"

/* Names are interned, so their addresses will do. */
static void *key_of(const char *object, const char *symbol, uint64_t shape)
{
	return (void *)hash_bytes(shape, (const char *[]){object, symbol}, 2 * sizeof(char *));
}

/* The functions that some run saw in their present shape. */
static GHashTable *list_current(const GPtrArray *runs, const GPtrArray *units, const GPtrArray *profiles)
{
	g_autoptr(GHashTable) shapes = g_hash_table_new(NULL, NULL);
	GHashTable *current = g_hash_table_new(NULL, NULL);

	if (profiles) {
		FOR_EACH_POINTER (struct profile, profile, profiles)
			if (profile->is_current)
				g_hash_table_add(current, key_of(profile->object, profile->symbol, 0));
		return current;
	}
	FOR_EACH_POINTER (struct unit, unit, units)
		g_hash_table_add(shapes, key_of(unit->object, unit->symbol, unit->shape));
	FOR_EACH_POINTER (struct run, run, runs)
		FOR_EACH (struct hit, hit, run->hits)
			if (g_hash_table_contains(shapes, key_of(hit->object, hit->symbol, hit->shape)))
				g_hash_table_add(current, key_of(hit->object, hit->symbol, 0));
	return current;
}

double stale_share(const GPtrArray *runs, const GPtrArray *units, const GPtrArray *profiles)
{
	g_autoptr(GHashTable) current = list_current(runs, units, profiles);
	double stale = 0, total = 0;

	FOR_EACH_POINTER (struct run, run, runs) {
		double weight = (double)run->kept_events / (double)MAX(run->recorded_events, 1);

		/* A function with no code of its own has no shape, and counts for neither side. */
		FOR_EACH (struct hit, hit, run->hits) {
			double events = hit->shape ? weight * (double)hit->count : 0;

			total += events;
			stale += g_hash_table_contains(current, key_of(hit->object, hit->symbol, 0)) ? 0
												     : events;
		}
	}
	return total > 0 ? stale / total : 0;
}
