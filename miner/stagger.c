#include "miner/stagger.h"

#include "common/each.h"

#include <math.h>

enum { LINE_BYTES = 64, SETS = 64, WAYS = sizeof(uint64_t) };
enum { SPREAD_ROTATIONS = 64, TRIED_ROTATIONS = 12, TRIED_GROUPS = 16, SWEEPS = 2 };
enum { SAMPLED_STRETCHES = 16, SAMPLED_TOUCHES = 12000 /* from each */, RECENT_TOUCHES = 32 };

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

/* A set holds a byte of each of its lines' addresses, the newest lowest. Tells whether the line missed. */
static bool cache_touch(uint64_t *set, uint8_t tag)
{
	const uint64_t ones = UINT64_MAX / UINT8_MAX;
	uint64_t differences = *set ^ tag * ones;
	uint64_t matches = (differences - ones) & ~differences & ones << (CHAR_BIT - 1);
	uint64_t newer = matches ^ (matches - 1); /* up to the first match, or all */

	*set = (*set & ~newer) | ((*set << CHAR_BIT | tag) & newer);
	return !matches;
}

static double count_misses(const struct group *group, const void *touches)
{
	uint64_t cache[SETS] = {0}, misses = 0;

	FOR_EACH_POINTER (struct unit, unit, (const GPtrArray *)touches)
		for (uint64_t line = unit->offset / LINE_BYTES, end = unit->offset + unit->size_bytes;
		     line * LINE_BYTES < end; line++)
			misses += cache_touch(&cache[line % SETS], (uint8_t)(line / SETS));
	return (double)misses;
}

/* From the middle of a few stretches. A loop's repeats cannot miss, so they are left out. */
static GPtrArray *sample_touches(const struct program *program, uint32_t page_bytes)
{
	const GPtrArray *stretches = program->stretches;
	GPtrArray *touches = g_ptr_array_new();
	g_autofree guint *due = g_new0(guint, program->units->len);

	for (guint i = 0; i < stretches->len; i += stretches->len / SAMPLED_STRETCHES + 1) {
		const GArray *stretch = stretches->pdata[i];

		for (guint at = stretch->len / 2; at < MIN(stretch->len, stretch->len / 2 + SAMPLED_TOUCHES);
		     at++) {
			uint32_t index = g_array_index(stretch, uint32_t, at);
			struct unit *unit = program->units->pdata[index];

			if (!unit->group || unit->size_bytes > page_bytes || touches->len < due[index])
				continue;
			g_ptr_array_add(touches, unit);
			due[index] = touches->len + RECENT_TOUCHES;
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
