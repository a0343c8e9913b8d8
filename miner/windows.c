#include "miner/windows.h"

#include "common/each.h"
#include "common/parallel.h"
#include "miner/bits.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { WINDOWS = FOOTPRINT_WORDS * 64, SEED = 1, USUAL_ALIGN_BYTES = 16 };

/* About how much executed code a first-level cache of 32 KiB holds, given lines that are used in part. */
enum { CACHED_BYTES = 26 * 1024 };

/* Shares of the serving code that is executed. */
static const double footprint_shares[FOOTPRINTS] = {0.12, 0.24, 0.36, 0.5, 0.64, 0.78};

/* Cuts the traces into back-to-back windows of one footprint and keeps an even sample (Vitter's
 * algorithm R). Each window costs about as many faults as any other, so this weighs them by their faults. */
struct cutter {
	const GPtrArray *stretches;
	uint64_t limit_bytes, size_bytes;
	bool is_long;
	uint32_t number;  /* of the open window, from 1 */
	uint32_t *stamps; /* for each unit, the last window that it was in */
	GArray *open;     /* unit indexes, with room for all */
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
		cutter->kept[slot] = g_array_append_vals(g_array_new(FALSE, FALSE, sizeof(uint32_t)),
							 cutter->open->data, cutter->open->len);
	}
	cutter->open->len = 0;
	cutter->size_bytes = 0;
	cutter->number++;
}

static void cut_stretch(struct cutter *cutter, const GArray *stretch, const uint32_t *sizes, GRand *random)
{
	FOR_EACH (uint32_t, index, stretch) {
		if (cutter->stamps[*index] == cutter->number)
			continue;
		cutter->stamps[*index] = cutter->number;
		g_array_index(cutter->open, uint32_t, cutter->open->len++) = *index;
		cutter->size_bytes += sizes[*index];
		if (cutter->size_bytes >= cutter->limit_bytes)
			close_window(cutter, random);
	}
}

static struct signature *signature_new(void)
{
	return g_aligned_alloc0(1, sizeof(struct signature), _Alignof(struct signature));
}

static void item_clear(void *item)
{
	g_aligned_free(((struct item *)item)->signature);
}

static GArray *items_new(void)
{
	GArray *items = g_array_new(FALSE, FALSE, sizeof(struct item));

	g_array_set_clear_func(items, item_clear);
	return items;
}

GArray *items_copy(const GArray *items)
{
	GArray *copy = g_array_append_vals(items_new(), items->data, items->len);

	FOR_EACH (struct item, item, copy)
		item->signature = memcpy(signature_new(), item->signature, sizeof *item->signature);
	return copy;
}

/* Too few windows are repeated to fill the signature, so that every footprint weighs the same. */
static void write_signatures(struct cutter *cutter, uint32_t footprint, struct signature **signatures)
{
	uint32_t count = MIN(cutter->number - 1, WINDOWS);

	for (uint32_t slot = 0; count && slot < WINDOWS; slot++) {
		FOR_EACH (uint32_t, index, cutter->kept[slot % count]) {
			if (!signatures[*index])
				signatures[*index] = signature_new();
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

COUNTS_BITS uint32_t windows_count_short(const struct signature *a, const struct signature *b)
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

static void cutters_begin(struct cutter *cutters, const struct program *program, const uint32_t *sizes,
			  uint32_t page_bytes)
{
	const GPtrArray *units = program->units;
	uint64_t total_bytes = 0;

	for (uint32_t i = 0; i < units->len; i++)
		total_bytes += ((const struct unit *)units->pdata[i])->touches ? sizes[i] : 0;
	for (uint32_t f = 0; f < FOOTPRINTS; f++) {
		double share = footprint_shares[f] * program_executed_share(program);

		cutters[f].limit_bytes = MAX((uint64_t)(share * (double)total_bytes), page_bytes);
		cutters[f].number = 1;
		cutters[f].is_long = f >= FOOTPRINTS / 2;
		cutters[f].stamps = g_new0(uint32_t, units->len);
		cutters[f].open = g_array_sized_new(FALSE, FALSE, sizeof(uint32_t), units->len);
		cutters[f].stretches = program->stretches;
	}
	qsort(cutters, FOOTPRINTS, sizeof *cutters, compare_cache_likeness);
}

static void cut_windows(void *data, void *sizes)
{
	struct cutter *cutter = data;
	g_autoptr(GRand) random = g_rand_new_with_seed(SEED);

	FOR_EACH_POINTER (GArray, stretch, cutter->stretches)
		cut_stretch(cutter, stretch, sizes, random);
	if (cutter->open->len)
		close_window(cutter, random);
}

static uint32_t count_long_windows(const struct cutter *cutters, const struct signature *signature)
{
	uint32_t count = 0;

	for (int word = 0; word < SIGNATURE_WORDS; word++)
		if (cutters[word / FOOTPRINT_WORDS].is_long)
			count += (uint32_t)__builtin_popcountll(signature->words[word]);
	return count;
}

GArray *windows_sample(const struct program *program, uint32_t page_bytes)
{
	const GPtrArray *units = program->units;
	g_autofree struct cutter *cutters = g_new0(struct cutter, FOOTPRINTS);
	g_autofree uint32_t *sizes = g_new0(uint32_t, units->len);
	g_autofree struct signature **signatures = g_new0(struct signature *, units->len);
	GArray *items = items_new();
	uint32_t grid = choose_grid(units);

	for (uint32_t i = 0; i < units->len; i++)
		sizes[i] = (uint32_t)MIN(((const struct unit *)units->pdata[i])->size_bytes, page_bytes);
	cutters_begin(cutters, program, sizes, page_bytes);
	parallel_run(cut_windows, cutters, FOOTPRINTS, sizeof *cutters, sizes);
	for (uint32_t f = 0; f < FOOTPRINTS; f++)
		write_signatures(&cutters[f], f, signatures);
	for (uint32_t i = 0; i < units->len; i++) {
		if (!signatures[i])
			continue;
		struct item item = item_new(units->pdata[i], grid, page_bytes);

		item.unit_index = i;
		item.signature = signatures[i];
		item.long_windows = count_long_windows(cutters, item.signature);
		item.unit->short_windows = windows_count_short(item.signature, item.signature);
		g_array_append_val(items, item);
	}
	return items;
}
