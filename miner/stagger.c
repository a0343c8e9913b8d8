#include "miner/stagger.h"

#include <math.h>

enum { LINE_BYTES = 64, SETS = 64, MOST_ROTATIONS = 64 };

/* Adds the heat of `units`, taken from `first` round to the one before it, to the sets that they fall in.
 * A line that runs twice as often does not need twice the room, hence the root. */
static void add_heat(double heat[SETS], struct unit *const *units, guint count, guint first)
{
	uint64_t offset = 0;

	for (guint i = 0; i < count; i++) {
		const struct unit *unit = units[(first + i) % count];
		uint64_t end = (offset = round_up(offset, unit->align_bytes)) + unit->size_bytes;
		double weight = sqrt((double)unit->touches);

		for (uint64_t next = 0; offset < end; offset = next) {
			next = MIN(end, round_up(offset + 1, LINE_BYTES));
			heat[offset / LINE_BYTES % SETS] += weight * (double)(next - offset);
		}
	}
}

static guint choose_rotation(const double heat[SETS], struct unit *const *units, guint count)
{
	double least = INFINITY;
	guint best = 0;

	for (guint first = 0; first < count; first += count / MOST_ROTATIONS + 1) {
		double own[SETS] = {0}, overlap = 0;

		add_heat(own, units, count, first);
		for (int set = 0; set < SETS; set++)
			overlap += own[set] * heat[set];
		if (overlap < least) {
			least = overlap;
			best = first;
		}
	}
	return best;
}

void stagger_groups(GPtrArray *grouped, uint32_t page_bytes)
{
	double heat[SETS] = {0};

	for (guint start = 0, end = 0; start < grouped->len; start = end) {
		struct unit **units = (struct unit **)grouped->pdata + start;

		while (end < grouped->len && units[end - start]->group == units[0]->group)
			end++;

		guint count = end - start - (units[end - start - 1]->size_bytes > page_bytes);
		guint first = choose_rotation(heat, units, count);
		g_autofree struct unit **before = g_memdup2(units, count * sizeof *units);

		for (guint i = 0; i < count; i++)
			units[i] = before[(first + i) % count];
		add_heat(heat, units, end - start, 0);
	}
}
