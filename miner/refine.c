#include "miner/refine.h"

#include "common/each.h"
#include "miner/anneal.h"

#include <math.h>

#include <string.h>

enum {
	/* A small program has the sharpest cliffs and the cheapest rounds, so it gets more of them. */
	FEWEST_ROUNDS = 8,
	MOST_ROUNDS = 16,
	ITEM_ROUNDS = 24000,
	FIRST_TEMPERATURE = 100,
	FIRST_MOVES_PER_ITEM = 600,
	TEMPERATURE = 30,
	MOVES_PER_ITEM = 400,
	SAMPLE_TOUCHES = 4 << 20,
	/* A unit that ran this few touches ago is in any memory of interest, so its return is left out. */
	RECENT_TOUCHES = 24,
	/* Added to each count of faults, so that a handful of them cannot steer the layout. */
	NOISE_FAULTS = 100,
};

/* The sizes of memory that count, as shares of the executed code. */
static const double smallest_share = 0.22, largest_share = 0.8;

struct replay {
	struct item *items;
	uint32_t item_count, page_count;
	GArray *touches;            /* item indexes */
	uint32_t smallest, largest; /* the sizes of memory that count, in pages */
	uint32_t *stack;            /* the `largest` + 1 most recent pages, newest first */
	double *returns;            /* by distance; the last element counts all longer ones */
	double *faults;             /* by size of memory */
};

static void sample_burst(GArray *touches, const struct burst *burst, const uint32_t *items_of_units,
			 uint32_t *last_kept)
{
	g_autoptr(GBytes) bytes = burst_unpack(burst);
	const uint32_t *events = g_bytes_get_data(bytes, NULL);

	for (uint64_t i = 0; i < burst->event_count && touches->len < SAMPLE_TOUCHES; i++) {
		uint32_t item = items_of_units[events[i] - 1];

		if (item == UINT32_MAX ||
		    (last_kept[item] && touches->len - last_kept[item] < RECENT_TOUCHES))
			continue;
		g_array_append_val(touches, item);
		last_kept[item] = touches->len;
	}
}

/* Bursts are taken at a stride of the golden ratio, so the sample is spread evenly however early it fills. */
static GArray *sample_touches(const struct program *program, const GArray *items)
{
	GArray *touches = g_array_new(FALSE, FALSE, sizeof(uint32_t));
	guint count = program->bursts->len;
	g_autofree uint32_t *items_of_units =
		memset(g_new(uint32_t, program->units->len), 0xff, program->units->len * sizeof(uint32_t));
	g_autofree uint32_t *last_kept = g_new0(uint32_t, items->len);
	g_autofree bool *is_taken = g_new0(bool, count);

	for (uint32_t i = 0; i < items->len; i++)
		items_of_units[g_array_index(items, struct item, i).unit_index] = i;
	for (guint turn = 0; turn < count && touches->len < SAMPLE_TOUCHES; turn++) {
		guint index = (guint)(fmod(turn * (sqrt(5) - 1) / 2, 1) * count);

		while (is_taken[index])
			index = (index + 1) % count;
		is_taken[index] = true;
		sample_burst(touches, program->bursts->pdata[index], items_of_units, last_kept);
	}
	return touches;
}

/* Moves a page to the front, and returns its distance: 1 if it was there, `largest` + 2 if it was nowhere. */
static inline uint32_t touch_page(const struct replay *replay, uint32_t page)
{
	uint32_t carried = page;

	for (uint32_t depth = 0; depth <= replay->largest; depth++) {
		uint32_t found = replay->stack[depth];

		replay->stack[depth] = carried;
		if (found == page)
			return depth + 1;
		carried = found;
	}
	return replay->largest + 2;
}

/* Items are large, so the loops read their pages from a list of their own. */
static uint32_t *begin_pass(const struct replay *replay)
{
	uint32_t *pages = g_new0(uint32_t, replay->item_count);

	for (uint32_t i = 0; i < replay->item_count; i++)
		pages[i] = replay->items[i].page;
	memset(replay->stack, 0xff, (replay->largest + 1) * sizeof *replay->stack);
	return pages;
}

/* The sum of the logarithms of the faults, over the sizes of memory that count. */
static double measure(struct replay *replay)
{
	g_autofree uint32_t *pages = begin_pass(replay);
	double cost = 0, faults = NOISE_FAULTS;

	memset(replay->returns, 0, (replay->largest + 3) * sizeof *replay->returns);
	FOR_EACH (uint32_t, item, replay->touches)
		replay->returns[touch_page(replay, pages[*item])]++;
	for (uint32_t size = replay->largest + 1; size >= replay->smallest; size--) {
		replay->faults[size] = faults += replay->returns[size + 1];
		cost += size <= replay->largest ? log(faults) : 0;
	}
	return cost;
}

/* What a return at `distance` stands to gain from a page less, and to lose from a page more. */
static double weigh(const struct replay *replay, uint32_t distance)
{
	double weight = 0;

	for (uint32_t size = distance - 1; size <= distance; size++)
		if (size >= replay->smallest && size <= replay->largest)
			weight += 1 / replay->faults[size];
	return weight;
}

static void write_window(const struct replay *replay, uint32_t word, uint32_t bit, const uint32_t *item_times,
			 uint32_t since)
{
	for (uint32_t i = 0; i < replay->item_count; i++) {
		uint64_t *bits = &replay->items[i].signature.words[word];

		*bits = (*bits & ~(1ULL << bit)) | (uint64_t)(item_times[i] >= since) << bit;
	}
}

/* Fills the given words of the signatures with returns, drawn in proportion to their weights. */
static void resample(const struct replay *replay, const GArray *words)
{
	g_autofree uint32_t *pages = begin_pass(replay);
	g_autofree uint32_t *item_times = g_new0(uint32_t, replay->item_count);
	g_autofree uint32_t *page_times = g_new0(uint32_t, replay->page_count);
	g_autofree double *weights = g_new0(double, replay->largest + 3);
	uint32_t window = 0, window_count = words->len * 64, time = 0;
	double total = 0, drawn = 0;

	for (uint32_t distance = 1; distance <= replay->largest + 1; distance++)
		total += (weights[distance] = weigh(replay, distance)) * replay->returns[distance];
	FOR_EACH (uint32_t, item, replay->touches) {
		uint32_t page = pages[*item];

		item_times[*item] = ++time;
		drawn += weights[touch_page(replay, page)] * window_count;
		for (; drawn > total * (window + 0.5) && window < window_count; window++)
			write_window(replay, g_array_index(words, uint32_t, window / 64), window % 64,
				     item_times, page_times[page]);
		page_times[page] = time;
	}
}

/* Some of the first windows always stay, and so do half of the last round's, which steadies the search. */
static GArray *choose_words(uint32_t round)
{
	GArray *words = g_array_new(FALSE, FALSE, sizeof(uint32_t));

	for (uint32_t word = 0; word < SIGNATURE_WORDS; word++)
		if (word % FOOTPRINT_WORDS >= LASTING_WORDS && word % 2 == round % 2)
			g_array_append_val(words, word);
	return words;
}

struct search {
	struct replay replay;
	GArray *items;
	uint32_t page_bytes, round;
	const struct neighbours *neighbours;
	uint32_t *best_pages;
	double least;
};

static void anneal(struct search *search, double temperature, uint32_t moves_per_item)
{
	anneal_items(search->items, search->replay.page_count, search->page_bytes, search->neighbours,
		     &(struct schedule){temperature, moves_per_item, search->round++});

	double cost = measure(&search->replay);

	if (cost < search->least) {
		search->least = cost;
		g_free(search->best_pages);
		search->best_pages = begin_pass(&search->replay);
	}
}

static void run_rounds(struct search *search, uint32_t count)
{
	for (uint32_t i = 0; i < count; i++) {
		g_autoptr(GArray) words = choose_words(search->round);

		resample(&search->replay, words);
		anneal(search, TEMPERATURE, MOVES_PER_ITEM);
	}
}

static void set_pages(const struct replay *replay, const uint32_t *pages)
{
	for (uint32_t i = 0; i < replay->item_count; i++)
		replay->items[i].page = pages[i];
}

uint32_t refine_items(const struct program *program, GArray *items, uint32_t page_bytes)
{
	g_autofree struct neighbours *neighbours = g_new(struct neighbours, items->len);
	uint32_t packed_count = cluster_by_presence(items, page_bytes);
	double executed_pages = program_executed_share(program) * packed_count;
	/* Whole functions call through the PLT, whose pages take their place in any memory first. */
	double plt_pages = program_executed_share(program) < 1 ? 2 : 0;
	uint32_t smallest = (uint32_t)MAX(smallest_share * executed_pages - plt_pages, 1),
		 largest = (uint32_t)MAX(largest_share * executed_pages - plt_pages, 1);
	g_autoptr(GArray) touches = sample_touches(program, items);
	g_autofree uint32_t *stack = g_new(uint32_t, largest + 1);
	g_autofree double *returns = g_new(double, largest + 3);
	g_autofree double *faults = g_new0(double, largest + 2);
	struct search search = {.replay = {(void *)items->data, items->len, 0, touches, smallest, largest,
					   stack, returns, faults},
				.items = items,
				.page_bytes = page_bytes,
				.neighbours = neighbours,
				.least = INFINITY};
	g_autofree uint32_t *by_presence = begin_pass(&search.replay);
	uint32_t rounds = CLAMP(ITEM_ROUNDS / items->len, FEWEST_ROUNDS, MOST_ROUNDS);
	uint32_t merged_count = cluster_items(items, page_bytes, neighbours);

	search.replay.page_count = MAX(merged_count, packed_count);
	anneal(&search, FIRST_TEMPERATURE, FIRST_MOVES_PER_ITEM);
	run_rounds(&search, rounds / 4);
	set_pages(&search.replay, by_presence);
	anneal(&search, FIRST_TEMPERATURE, FIRST_MOVES_PER_ITEM);
	run_rounds(&search, rounds / 4);
	set_pages(&search.replay, search.best_pages);
	measure(&search.replay);
	run_rounds(&search, rounds / 2);
	set_pages(&search.replay, search.best_pages);
	g_free(search.best_pages);
	return search.replay.page_count;
}
