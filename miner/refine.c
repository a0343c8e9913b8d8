#include "miner/refine.h"

#include "common/parallel.h"
#include "miner/anneal.h"
#include "miner/tryout.h"

#include <math.h>

enum {
	/* One for each first grouping. It does not follow the number of cores, or the layout would. */
	SEARCHES = 2,
	/* A small program has the sharpest cliffs and the cheapest rounds, so it gets more of them. */
	FEWEST_ROUNDS = 2,
	MOST_ROUNDS = 12,
	ITEM_ROUNDS = 8000,
	FIRST_TEMPERATURE = 80,
	FIRST_MOVES_PER_ITEM = 300,
	TEMPERATURE = 24,
	MOVES_PER_ITEM = 180,
	/* The moves above are for this many items. In all they grow as the square root: a few large items are
	 * the hardest to pack, and among very many each move misses the cache. */
	USUAL_ITEMS = 4000,
	FEW_ITEMS = 500,
};

struct search {
	struct tryout tryout;
	uint32_t page_bytes, seed;
	const struct neighbours *neighbours;
	uint32_t *best_pages; /* by item */
	double least;
};

static void anneal(struct search *search, double temperature, uint32_t moves_per_item)
{
	GArray *items = search->tryout.items;
	double effort = sqrt((double)USUAL_ITEMS / MAX(items->len, FEW_ITEMS));
	/* A longer schedule can afford to start hotter. */
	struct schedule schedule = {temperature * sqrt(effort), (uint32_t)ceil(moves_per_item * effort),
				    search->seed += SEARCHES};

	anneal_items(items, search->tryout.course->page_count, search->page_bytes, search->neighbours,
		     &schedule);

	double cost = tryout_run(&search->tryout);

	if (cost >= search->least)
		return;
	search->least = cost;
	for (uint32_t i = 0; i < items->len; i++)
		search->best_pages[i] = g_array_index(items, struct item, i).page;
}

static void run_rounds(struct search *search)
{
	uint32_t count = CLAMP(ITEM_ROUNDS / search->tryout.items->len, FEWEST_ROUNDS, MOST_ROUNDS);

	for (uint32_t i = 0; i < count; i++) {
		tryout_resample(&search->tryout, search->seed / SEARCHES);
		anneal(search, TEMPERATURE, MOVES_PER_ITEM);
	}
}

static void start_search(void *search, void *unused)
{
	anneal(search, FIRST_TEMPERATURE, FIRST_MOVES_PER_ITEM);
	run_rounds(search);
}

static void resume_search(void *data, void *unused)
{
	struct search *search = data;

	tryout_run(&search->tryout);
	run_rounds(search);
}

static void adopt_best(GArray *items, const struct search searches[SEARCHES])
{
	const struct search *best = &searches[searches[1].least < searches[0].least];

	for (uint32_t i = 0; i < items->len; i++)
		g_array_index(items, struct item, i).page = best->best_pages[i];
}

uint32_t refine_items(const struct program *program, GArray *items, uint32_t page_bytes)
{
	g_autofree struct neighbours *neighbours = g_new(struct neighbours, items->len);
	GArray *starts[SEARCHES] = {g_array_ref(items), items_copy(items)};
	uint32_t merged_count = cluster_items(starts[0], page_bytes, neighbours);
	uint32_t packed_count = cluster_by_presence(starts[1], page_bytes);
	struct course course = course_plan(program, items, packed_count, MAX(merged_count, packed_count));
	struct search searches[SEARCHES];

	for (uint32_t i = 0; i < SEARCHES; i++)
		searches[i] = (struct search){tryout_begin(&course, starts[i]), page_bytes, i, neighbours,
					      g_new0(uint32_t, items->len),     INFINITY};
	parallel_run(start_search, searches, SEARCHES, sizeof *searches, NULL);
	for (uint32_t i = 0; i < SEARCHES; i++)
		adopt_best(starts[i], searches);
	parallel_run(resume_search, searches, SEARCHES, sizeof *searches, NULL);
	adopt_best(items, searches);
	for (uint32_t i = 0; i < SEARCHES; i++) {
		tryout_end(&searches[i].tryout);
		g_free(searches[i].best_pages);
	}
	g_array_unref(course.touches);
	return course.page_count;
}
