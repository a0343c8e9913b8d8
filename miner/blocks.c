#include "miner/blocks.h"

#include "common/each.h"
#include "miner/stretches.h"

static guint profile_hash(const void *key)
{
	const struct profile *profile = key;

	return g_direct_hash(profile->object) * 31 + g_direct_hash(profile->symbol);
}

static gboolean profile_equal(const void *left, const void *right)
{
	const struct profile *a = left, *b = right;

	return a->object == b->object && a->symbol == b->symbol && a->shape == b->shape;
}

static struct profile *find_profile(GHashTable *profiles, const struct hit *hit)
{
	return g_hash_table_lookup(
		profiles,
		&(struct profile){.object = hit->object, .symbol = hit->symbol, .shape = hit->shape});
}

/* One more than the run's largest event. */
static uint32_t count_numbers(const struct run *run)
{
	return run->hits->len ? g_array_index(run->hits, struct hit, run->hits->len - 1).event + 1 : 0;
}

/* A function's blocks have consecutive numbers, so falling through shows as an event and the next one up. */
static struct block_heat *count_serving_events(const struct run *run)
{
	uint32_t limit = count_numbers(run);
	struct block_heat *heat = g_new0(struct block_heat, limit);

	FOR_EACH_POINTER (struct burst, burst, run->bursts) {
		g_autoptr(GBytes) bytes = burst->phase == PHASE_SERVING ? burst_unpack(burst) : NULL;
		size_t count = bytes ? g_bytes_get_size(bytes) / sizeof(uint32_t) : 0;
		const uint32_t *events = bytes ? g_bytes_get_data(bytes, NULL) : NULL;

		for (size_t i = 0; i + 1 < count; i++) {
			if (events[i] >= limit)
				continue;
			heat[events[i]].count++;
			heat[events[i]].falls += events[i + 1] == events[i] + 1;
		}
	}
	return heat;
}

static void add_heat(struct profile *profile, const struct hit *hit, struct block_heat serving)
{
	if (hit->site >= profile->blocks->len)
		g_array_set_size(profile->blocks, hit->site + 1);

	struct block_heat *heat = &g_array_index(profile->blocks, struct block_heat, hit->site);

	if (!heat->count)
		*heat = (struct block_heat){.count = 1, .tier = TIER_START_STOP};
	if (hit->phases & 1U << PHASE_SERVING)
		heat->tier = TIER_SERVING;
	heat->count += serving.count;
	heat->falls += serving.falls;
}

GPtrArray *blocks_profile(const GPtrArray *runs)
{
	GPtrArray *profiles = profiles_new();
	g_autoptr(GHashTable) known = g_hash_table_new(profile_hash, profile_equal);

	FOR_EACH_POINTER (struct run, run, runs) {
		g_autofree struct block_heat *heat = count_serving_events(run);

		FOR_EACH (struct hit, hit, run->hits) {
			struct profile *profile = find_profile(known, hit);

			if (!profile)
				g_hash_table_add(known,
						 profile = profiles_add(profiles, hit->object, hit->symbol,
									hit->shape, hit->callees));
			add_heat(profile, hit, heat[hit->event]);
		}
	}
	return profiles;
}

struct site {
	struct program *program; /* NULL for an event that means nothing now */
	uint32_t unit;
};

/* A function that was not cut, or has changed since the run, is one unit that all its sites touch. */
static struct site find_site(struct program *program, const struct profile *profile, const struct hit *hit)
{
	bool is_cut = profile && hit->site < profile->slices_of_blocks->len;
	const char *symbol = hit->symbol;

	if (is_cut)
		symbol = g_array_index(profile->slices, struct slice_origin,
				       g_array_index(profile->slices_of_blocks, uint32_t, hit->site))
				 .symbol;
	program->event_count += hit->count;
	program->whole_event_count += is_cut ? 0 : hit->count;

	uint32_t index = program_find_unit(program, hit->object, symbol);

	if (index == NO_UNIT)
		return (struct site){0};
	((struct unit *)program->units->pdata[index])->phases |= hit->phases;
	return (struct site){program, index};
}

static void read_events(void *reader, const uint32_t *events, size_t count, enum phase phase)
{
	const struct site *sites = (void *)((GArray *)reader)->data;
	uint32_t limit = ((GArray *)reader)->len;

	for (size_t i = 0; i < count; i++)
		if (events[i] < limit && sites[events[i]].program)
			program_touch(sites[events[i]].program, sites[events[i]].unit, phase);
}

/* No trace shows the slices of code that is new, but the splitter has judged how often they run. */
static void warm_new_slices(const struct profile *profile, const struct program *program)
{
	FOR_EACH (struct slice_origin, slice, profile->slices) {
		uint32_t index =
			slice->count ? program_find_unit(program, profile->object, slice->symbol) : NO_UNIT;
		struct unit *unit = index == NO_UNIT ? NULL : program->units->pdata[index];

		if (unit && !(unit->phases & 1U << PHASE_SERVING)) {
			unit->phases |= 1U << PHASE_SERVING;
			unit->touches = slice->count;
		}
	}
}

void blocks_read(const GPtrArray *runs, double share, const GPtrArray *profiles, const GPtrArray *programs)
{
	g_autoptr(GHashTable) known = g_hash_table_new(profile_hash, profile_equal);

	FOR_EACH_POINTER (struct profile, profile, profiles)
		g_hash_table_add(known, profile);
	FOR_EACH_POINTER (struct run, run, runs) {
		g_autoptr(GArray) sites =
			g_array_set_size(g_array_new(FALSE, TRUE, sizeof(struct site)), count_numbers(run));

		FOR_EACH (struct hit, hit, run->hits) {
			struct program *program = programs_find(programs, hit->file);

			if (program)
				g_array_index(sites, struct site, hit->event) =
					find_site(program, find_profile(known, hit), hit);
		}
		stretches_read(run, share, programs, read_events, sites);
	}
	FOR_EACH_POINTER (struct profile, profile, profiles)
		for (guint i = 0; !profile->is_current && i < programs->len; i++)
			warm_new_slices(profile, programs->pdata[i]);
}
