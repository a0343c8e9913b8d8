#include "miner/predict.h"

#include "common/each.h"

#include <math.h>

/* The sizes of memory on the curve, in eighths of the floor. */
static const uint32_t curve_eighths[CURVE_POINTS] = {1, 2, 3, 4, 5, 6, 7, 8, 12, 16, 32, 64};
static const uint32_t headline_points[MEMORY_SIZES] = {1, 3, 5};

struct span {
	uint32_t first, last; /* nodes */
};

/* Memories of all sizes at once, as one list of pages, newest first. A marker stands where each size ends, so
 * a page's level, the number of markers before it, is the number of memories that lack it. Node 0 is the
 * head, the markers come next, and blanks fill the memories at first. A touch costs a step for each marker
 * passed. */
struct node {
	uint32_t newer, older, level;
};

enum { FIRST_PAGE_NODE = 1 + CURVE_POINTS };

static inline void node_move_behind(struct node *nodes, uint32_t node, uint32_t newer)
{
	nodes[nodes[node].newer].older = nodes[node].older;
	nodes[nodes[node].older].newer = nodes[node].newer;
	nodes[node].newer = newer;
	nodes[node].older = nodes[newer].older;
	nodes[nodes[newer].older].newer = node;
	nodes[newer].older = node;
}

static struct node *memories_new(uint32_t page_count, const uint64_t *memory_pages)
{
	uint32_t blank = FIRST_PAGE_NODE + page_count,
		 count = blank + (uint32_t)memory_pages[CURVE_POINTS - 1];
	struct node *nodes = g_new(struct node, count);

	for (uint32_t i = 0; i < count; i++)
		nodes[i] = (struct node){i, i, CURVE_POINTS};
	for (uint32_t level = 0; level < CURVE_POINTS; level++) {
		while (blank < FIRST_PAGE_NODE + page_count + memory_pages[level])
			node_move_behind(nodes, blank++, nodes[0].newer);
		node_move_behind(nodes, 1 + level, nodes[0].newer);
	}
	return nodes;
}

/* Returns the page's level. */
static inline uint32_t memories_touch(struct node *nodes, uint32_t page)
{
	uint32_t level = nodes[page].level;

	node_move_behind(nodes, page, 0);
	nodes[page].level = 0;
	for (uint32_t marker = 1; marker <= level; marker++) {
		uint32_t oldest = nodes[marker].newer;

		node_move_behind(nodes, oldest, marker);
		nodes[oldest].level = marker;
	}
	return level;
}

struct simulation {
	const struct program *program;
	const uint64_t *memory_pages;
	uint32_t page_bytes, first_burst;
	bool is_as_linked; /* units are where their tree has them, not where the miner put them */
	struct cost cost;
};

static uint64_t address_of(const struct simulation *simulation, const struct unit *unit)
{
	return simulation->is_as_linked ? unit->plain_address : unit->offset;
}

static int compare_addresses(const void *a, const void *b, void *data)
{
	const struct simulation *simulation = data;
	void **units = simulation->program->units->pdata;

	return COMPARE(address_of(simulation, units[*(const uint32_t *)a]),
		       address_of(simulation, units[*(const uint32_t *)b]));
}

static bool is_serving(const struct unit *unit)
{
	return unit->phases & 1U << PHASE_SERVING;
}

static struct span *number_pages(struct simulation *simulation)
{
	const GPtrArray *units = simulation->program->units;
	struct span *spans = g_new0(struct span, units->len);
	g_autoptr(GArray) serving = g_array_new(FALSE, FALSE, sizeof(uint32_t));
	uint64_t next_page = 0;

	for (uint32_t i = 0; i < units->len; i++)
		if (is_serving(units->pdata[i]))
			g_array_append_val(serving, i);
	g_array_sort_with_data(serving, compare_addresses, simulation);
	FOR_EACH (uint32_t, index, serving) {
		const struct unit *unit = units->pdata[*index];
		uint64_t address = address_of(simulation, unit), first = address / simulation->page_bytes;
		uint64_t end = (address + MAX(unit->size_bytes, 1) - 1) / simulation->page_bytes + 1;

		simulation->cost.pages += MAX(end, next_page) - MAX(first, next_page);
		next_page = MAX(end, next_page);
		spans[*index].last =
			(uint32_t)(FIRST_PAGE_NODE - 1 + simulation->cost.pages - (next_page - end));
		spans[*index].first = spans[*index].last - (uint32_t)(end - 1 - first);
	}
	return spans;
}

static void *simulate(void *data)
{
	struct simulation *simulation = data;
	const GPtrArray *bursts = simulation->program->bursts;
	g_autofree struct span *spans = number_pages(simulation);
	g_autofree struct node *nodes =
		memories_new((uint32_t)simulation->cost.pages, simulation->memory_pages);
	uint64_t by_level[CURVE_POINTS + 1] = {0}, faults = 0;
	uint32_t previous = 0;

	for (guint b = simulation->first_burst; b < bursts->len; b++) {
		const struct burst *burst = bursts->pdata[b];
		g_autoptr(GBytes) bytes = burst_unpack(burst);
		const uint32_t *events = g_bytes_get_data(bytes, NULL);

		for (uint64_t i = 0; i < burst->event_count; i++) {
			struct span span = spans[events[i] - 1];

			for (uint32_t page = span.first; page <= span.last; previous = page++)
				if (page != previous)
					by_level[memories_touch(nodes, page)]++;
		}
	}
	for (int point = CURVE_POINTS - 1; point >= 0; point--)
		simulation->cost.faults[point] = faults += by_level[point + 1];
	return NULL;
}

struct prediction predict_cost(const struct program *program, uint32_t page_bytes)
{
	struct prediction prediction = {0};

	FOR_EACH_POINTER (struct unit, unit, program->units)
		prediction.serving_bytes += is_serving(unit) ? unit->size_bytes : 0;
	prediction.floor_pages = round_up(prediction.serving_bytes, page_bytes) / page_bytes;
	for (int point = 0; point < CURVE_POINTS; point++)
		prediction.memory_pages[point] =
			MAX((prediction.floor_pages * curve_eighths[point] + 4) / 8, 1);

	struct simulation before = {program, prediction.memory_pages, page_bytes, 0, true, {0}};
	struct simulation after = {program, prediction.memory_pages, page_bytes, 0, false, {0}};
	GThread *thread = g_thread_new("predict", simulate, &before);

	simulate(&after);
	g_thread_join(thread);
	prediction.before = before.cost;
	prediction.after = after.cost;
	return prediction;
}

int predict_headline_point(int size)
{
	return (int)headline_points[size];
}

double predict_fresh_faults(const struct program *program, const struct prediction *sizes,
			    uint32_t page_bytes, bool is_as_linked)
{
	struct simulation simulation = {
		program, sizes->memory_pages, page_bytes, program->first_fresh_burst, is_as_linked, {0}};
	double product = 1;

	simulate(&simulation);
	for (int size = 0; size < MEMORY_SIZES; size++)
		product *= (double)simulation.cost.faults[headline_points[size]];
	return pow(product, 1.0 / MEMORY_SIZES);
}
