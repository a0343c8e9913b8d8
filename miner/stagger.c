#include "miner/stagger.h"

#include "common/each.h"

#include <math.h>

enum { LINE_BYTES = 64, SETS = 64, WAYS = 8 };
enum { SPREAD_ROTATIONS = 64, TRIED_ROTATIONS = 12, TRIED_GROUPS = 16, SWEEPS = 2 };
enum { SAMPLED_BURSTS = 16, SAMPLED_TOUCHES = 12000 /* from each */ };

struct group {
	struct unit **units;
	guint count, turning_count; /* the second leaves out a large unit at the end */
	uint64_t start;
};

static void rotate(const struct group *group, guint first)
{
	g_autofree struct unit **before =
		g_memdup2(group->units, group->turning_count * sizeof *group->units);
	uint64_t end = group->start;

	for (guint i = 0; i < group->count; i++) {
		if (i < group->turning_count)
			group->units[i] = before[(first + i) % group->turning_count];
		group->units[i]->offset = round_up(end, group->units[i]->align_bytes);
		end = group->units[i]->offset + group->units[i]->size_bytes;
	}
}

/* Leaves the group in whichever of about `tries` rotations costs least; as it was, if none is better. */
static void choose_rotation(const struct group *group, guint tries,
			    double (*cost)(const struct group *, const void *), const void *data)
{
	guint step = group->turning_count / tries + 1, best = 0, turned = 0;
	double least = INFINITY;

	for (; turned < group->turning_count; turned += step) {
		double now = cost(group, data);

		if (now < least) {
			least = now;
			best = turned;
		}
		rotate(group, step);
	}
	if (group->turning_count)
		rotate(group, best + group->turning_count - turned % group->turning_count);
}

/* A line needs room in each short window that it is in, however often it runs there. */
static void add_heat(double heat[SETS], const struct group *group)
{
	for (guint i = 0; i < group->count; i++) {
		const struct unit *unit = group->units[i];

		for (uint64_t at = unit->offset, next = 0; at < unit->offset + unit->size_bytes; at = next) {
			next = MIN(unit->offset + unit->size_bytes, round_up(at + 1, LINE_BYTES));
			heat[at / LINE_BYTES % SETS] += (double)(unit->short_windows * (next - at));
		}
	}
}

static double measure_overlap(const struct group *group, const void *hotter)
{
	double own[SETS] = {0}, overlap = 0;

	add_heat(own, group);
	for (int set = 0; set < SETS; set++)
		overlap += own[set] * ((const double *)hotter)[set];
	return overlap;
}

/* Tells whether the line missed. */
static bool cache_touch(uint32_t set[WAYS], uint32_t line)
{
	for (uint32_t way = 0, carried = line; way < WAYS; way++) {
		uint32_t found = set[way];

		set[way] = carried;
		if (found == line)
			return false;
		carried = found;
	}
	return true;
}

static double count_misses(const struct group *group, const void *touches)
{
	uint32_t cache[SETS][WAYS] = {{0}};
	uint64_t misses = 0;

	FOR_EACH_POINTER (struct unit, unit, (const GPtrArray *)touches)
		for (uint64_t line = unit->offset / LINE_BYTES;
		     line * LINE_BYTES < unit->offset + unit->size_bytes; line++)
			misses += cache_touch(cache[line % SETS], (uint32_t)line);
	return (double)misses;
}

/* From the middle of a few bursts. A loop's repeats cannot miss, so they are left out. */
static GPtrArray *sample_touches(const struct program *program, uint32_t page_bytes)
{
	GPtrArray *touches = g_ptr_array_new();

	for (guint i = 0; i < program->bursts->len; i += program->bursts->len / SAMPLED_BURSTS + 1) {
		const struct burst *burst = program->bursts->pdata[i];
		g_autoptr(GBytes) bytes = burst_unpack(burst);
		const uint32_t *events = g_bytes_get_data(bytes, NULL);
		guint limit = touches->len + SAMPLED_TOUCHES;

		for (uint64_t at = burst->event_count / 2 + 2;
		     at < burst->event_count && touches->len < limit; at++) {
			struct unit *unit = program->units->pdata[events[at] - 1];

			if (unit->group && unit->size_bytes <= page_bytes && events[at] != events[at - 2])
				g_ptr_array_add(touches, unit);
		}
	}
	return touches;
}

static GArray *list_groups(GPtrArray *grouped, uint32_t page_bytes)
{
	GArray *groups = g_array_new(FALSE, FALSE, sizeof(struct group));

	for (guint start = 0, end = 0; start < grouped->len; start = end) {
		struct unit **units = (struct unit **)grouped->pdata + start;

		while (end < grouped->len && units[end - start]->group == units[0]->group)
			end++;

		struct group group = {units, end - start,
				      end - start - (units[end - start - 1]->size_bytes > page_bytes),
				      (uint64_t)units[0]->group * page_bytes};

		rotate(&group, 0);
		g_array_append_val(groups, group);
	}
	return groups;
}

void stagger_groups(const struct program *program, GPtrArray *grouped, uint32_t page_bytes)
{
	g_autoptr(GArray) groups = list_groups(grouped, page_bytes);
	double heat[SETS] = {0};

	FOR_EACH (struct group, group, groups) {
		choose_rotation(group, SPREAD_ROTATIONS, measure_overlap, heat);
		add_heat(heat, group);
	}
	if (program_executed_share(program) < 1 || groups->len * page_bytes <= SETS * WAYS * LINE_BYTES)
		return;

	g_autoptr(GPtrArray) touches = sample_touches(program, page_bytes);

	for (int sweep = 0; sweep < SWEEPS; sweep++)
		for (guint i = 0; i < MIN(groups->len, TRIED_GROUPS); i++)
			choose_rotation(&g_array_index(groups, struct group, i), TRIED_ROTATIONS,
					count_misses, touches);
}
