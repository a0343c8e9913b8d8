#include "miner/windows.h"

#include "common/each.h"

#include <math.h>
#include <stdlib.h>

enum { WINDOWS = FOOTPRINT_WORDS * 64, SEED = 1, USUAL_ALIGN_BYTES = 16 };

/* About how much executed code a first-level cache of 32 KiB holds, given lines that are used in part. */
enum { CACHED_BYTES = 26 * 1024 };

/* Shares of the serving code that is executed. */
static const double footprint_shares[FOOTPRINTS] = {0.12, 0.24, 0.36, 0.5, 0.64, 0.78};

/* Cuts the traces into back-to-back windows of one footprint and keeps an even sample (Vitter's
 * algorithm R). Each window costs about as many faults as any other, so this weighs them by their faults. */
struct cutter {
	uint64_t limit_bytes, size_bytes;
	bool is_long;
	uint32_t number;  /* of the open window, from 1 */
	uint32_t *stamps; /* for each unit, the last window that it was in */
	GArray *open;     /* unit indexes */
	GArray *kept[WINDOWS];
};

static void close_window(struct cutter *cutter, GRand *random)
{
	uint32_t slot = cutter->number <= WINDOWS
				? cutter->number - 1
				: (uint32_t)g_rand_int_range(random, 0, (gint32)cutter->number);

	if (slot < WINDOWS) {
		if (cutter->kept[slot])
			g_array_unref(cutter->kept[slot]);
		cutter->kept[slot] = g_array_copy(cutter->open);
	}
	cutter->open->len = 0;
	cutter->size_bytes = 0;
	cutter->number++;
}

static void cut_burst(struct cutter *cutter, const uint32_t *events, uint64_t count, const uint32_t *sizes,
		      GRand *random)
{
	for (uint64_t i = 0; i < count; i++) {
		uint32_t index = events[i] - 1;

		if (cutter->stamps[index] == cutter->number)
			continue;
		cutter->stamps[index] = cutter->number;
		g_array_append_val(cutter->open, index);
		cutter->size_bytes += sizes[index];
		if (cutter->size_bytes >= cutter->limit_bytes)
			close_window(cutter, random);
	}
}

/* Too few windows are repeated to fill the signature, so that every footprint weighs the same. */
static void write_signatures(struct cutter *cutter, uint32_t footprint, struct signature **signatures)
{
	uint32_t count = MIN(cutter->number - 1, WINDOWS);

	for (uint32_t slot = 0; count && slot < WINDOWS; slot++) {
		FOR_EACH (uint32_t, index, cutter->kept[slot % count]) {
			if (!signatures[*index])
				signatures[*index] = g_new0(struct signature, 1);
			signatures[*index]->words[footprint * FOOTPRINT_WORDS + slot / 64] |= 1ULL
											      << slot % 64;
		}
	}
	for (uint32_t slot = 0; slot < count; slot++)
		g_array_unref(cutter->kept[slot]);
	g_array_unref(cutter->open);
	g_free(cutter->stamps);
}

/* Sizes are rounded so that a page's units fit in any order: to the usual alignment if most units have it. */
static uint32_t choose_grid(const GPtrArray *units)
{
	int64_t balance = 0;

	FOR_EACH_POINTER (struct unit, unit, units)
		if (unit->tier == TIER_SERVING)
			balance += unit->align_bytes >= USUAL_ALIGN_BYTES ? 1 : -1;
	return balance > 0 ? USUAL_ALIGN_BYTES : 1;
}

static struct item item_new(struct unit *unit, uint32_t grid, uint32_t page_bytes)
{
	/* A large unit shares its first page, where its entry is, and has the rest to itself. */
	uint64_t head_bytes = (MAX(unit->size_bytes, 1) - 1) % page_bytes + 1;
	uint64_t size_bytes = round_up(head_bytes, grid) + MAX(unit->align_bytes, grid) - grid;

	return (struct item){.unit = unit,
			     .size_bytes = (uint32_t)MIN(size_bytes, page_bytes),
			     .is_large = unit->size_bytes > page_bytes};
}

COUNTS_BITS uint32_t windows_count_shared(const struct signature *a, const struct signature *b)
{
	uint32_t count = 0;

	for (int i = 0; i < SIGNATURE_WORDS; i++)
		count += (uint32_t)__builtin_popcountll(a->words[i] & b->words[i]);
	return count;
}

uint32_t windows_count_short(const struct signature *a, const struct signature *b)
{
	uint32_t count = 0;

	for (int footprint = 0; footprint < 2; footprint++)
		for (int i = footprint * FOOTPRINT_WORDS; i < footprint * FOOTPRINT_WORDS + LASTING_WORDS;
		     i++)
			count += (uint32_t)__builtin_popcountll(a->words[i] & b->words[i]);
	return count;
}

static int compare_cache_likeness(const void *left, const void *right)
{
	const struct cutter *a = left, *b = right;

	return COMPARE(fabs(log((double)a->limit_bytes / CACHED_BYTES)),
		       fabs(log((double)b->limit_bytes / CACHED_BYTES)));
}

GArray *windows_sample(const struct program *program, uint32_t page_bytes)
{
	const GPtrArray *units = program->units;
	g_autofree struct cutter *cutters = g_new0(struct cutter, FOOTPRINTS);
	g_autofree uint32_t *sizes = g_new(uint32_t, units->len);
	g_autofree struct signature **signatures = g_new0(struct signature *, units->len);
	g_autoptr(GRand) random = g_rand_new_with_seed(SEED);
	GArray *items = g_array_new(FALSE, FALSE, sizeof(struct item));
	uint32_t grid = choose_grid(units);
	uint64_t total_bytes = 0;

	for (uint32_t i = 0; i < units->len; i++) {
		const struct unit *unit = units->pdata[i];

		sizes[i] = (uint32_t)MIN(unit->size_bytes, page_bytes);
		total_bytes += unit->touches ? sizes[i] : 0;
	}
	for (uint32_t f = 0; f < FOOTPRINTS; f++) {
		cutters[f].limit_bytes =
			MAX((uint64_t)(footprint_shares[f] * program_executed_share(program) *
				       (double)total_bytes),
			    page_bytes);
		cutters[f].number = 1;
		cutters[f].is_long = f >= FOOTPRINTS / 2;
		cutters[f].stamps = g_new0(uint32_t, units->len);
		cutters[f].open = g_array_new(FALSE, FALSE, sizeof(uint32_t));
	}
	qsort(cutters, FOOTPRINTS, sizeof *cutters, compare_cache_likeness);
	FOR_EACH_POINTER (struct burst, burst, program->bursts) {
		g_autoptr(GBytes) events = burst_unpack(burst);

		for (uint32_t f = 0; f < FOOTPRINTS; f++)
			cut_burst(&cutters[f], g_bytes_get_data(events, NULL), burst->event_count, sizes,
				  random);
	}
	for (uint32_t f = 0; f < FOOTPRINTS; f++) {
		if (cutters[f].open->len)
			close_window(&cutters[f], random);
		write_signatures(&cutters[f], f, signatures);
	}
	for (uint32_t i = 0; i < units->len; i++) {
		if (!signatures[i])
			continue;
		struct item item = item_new(units->pdata[i], grid, page_bytes);

		item.unit_index = i;
		for (int word = 0; word < SIGNATURE_WORDS; word++)
			if (cutters[word / FOOTPRINT_WORDS].is_long)
				item.long_windows +=
					(uint32_t)__builtin_popcountll(signatures[i]->words[word]);
		item.unit->short_windows = windows_count_short(signatures[i], signatures[i]);
		item.signature = *signatures[i];
		g_array_append_val(items, item);
		g_free(signatures[i]);
	}
	return items;
}
