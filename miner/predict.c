#include "miner/predict.h"

#include "common/each.h"

struct span {
	uint32_t first, last; /* pages, numbered densely from 1 */
};

/* A ring through the pages that are in memory, with node 0 between the newest and the oldest. */
struct node {
	uint32_t newer, older;
	bool is_present;
};

struct memory {
	struct node *nodes;
	uint64_t free_pages;
};

static void unlink_node(struct node *nodes, uint32_t page)
{
	nodes[nodes[page].newer].older = nodes[page].older;
	nodes[nodes[page].older].newer = nodes[page].newer;
	nodes[page].is_present = false;
}

/* Tells whether the touch faulted. */
static bool memory_touch(struct memory *memory, uint32_t page)
{
	struct node *nodes = memory->nodes;
	bool faults = !nodes[page].is_present;

	if (!faults)
		unlink_node(nodes, page);
	else if (memory->free_pages)
		memory->free_pages--;
	else
		unlink_node(nodes, nodes[0].newer);
	nodes[page] = (struct node){0, nodes[0].older, true};
	nodes[nodes[0].older].newer = page;
	nodes[0].older = page;
	return faults;
}

struct simulation {
	const struct program *program;
	const uint64_t *memory_pages;
	uint32_t page_bytes;
	bool is_plain;
	struct cost cost;
};

static uint64_t address_of(const struct simulation *simulation, const struct unit *unit)
{
	return simulation->is_plain ? unit->plain_address : unit->offset;
}

static int compare_addresses(const void *a, const void *b, void *data)
{
	const struct simulation *simulation = data;
	void **units = simulation->program->units->pdata;

	return COMPARE(address_of(simulation, units[*(const uint32_t *)a]),
		       address_of(simulation, units[*(const uint32_t *)b]));
}

static struct span *number_pages(struct simulation *simulation)
{
	const GPtrArray *units = simulation->program->units;
	struct span *spans = g_new0(struct span, units->len);
	g_autoptr(GArray) serving = g_array_new(FALSE, FALSE, sizeof(uint32_t));
	uint64_t next_page = 0;

	for (uint32_t i = 0; i < units->len; i++)
		if (((const struct unit *)units->pdata[i])->tier == TIER_SERVING)
			g_array_append_val(serving, i);
	g_array_sort_with_data(serving, compare_addresses, simulation);
	FOR_EACH (uint32_t, index, serving) {
		const struct unit *unit = units->pdata[*index];
		uint64_t address = address_of(simulation, unit), first = address / simulation->page_bytes;
		uint64_t end = (address + MAX(unit->size_bytes, 1) - 1) / simulation->page_bytes + 1;

		simulation->cost.pages += MAX(end, next_page) - MAX(first, next_page);
		next_page = MAX(end, next_page);
		spans[*index].last = (uint32_t)(simulation->cost.pages - (next_page - end));
		spans[*index].first = spans[*index].last - (uint32_t)(end - 1 - first);
	}
	return spans;
}

static void *simulate(void *data)
{
	struct simulation *simulation = data;
	g_autofree struct span *spans = number_pages(simulation);
	struct memory memories[MEMORY_SIZES];
	uint32_t previous = 0;

	for (int m = 0; m < MEMORY_SIZES; m++)
		memories[m] = (struct memory){g_new0(struct node, simulation->cost.pages + 1),
					      simulation->memory_pages[m]};
	FOR_EACH_POINTER (struct burst, burst, simulation->program->bursts) {
		g_autoptr(GBytes) bytes = burst_unpack(burst);
		const uint32_t *events = g_bytes_get_data(bytes, NULL);

		for (uint64_t i = 0; i < burst->event_count; i++) {
			struct span span = spans[events[i] - 1];

			for (uint32_t page = span.first; page <= span.last; previous = page++)
				for (int m = 0; page != previous && m < MEMORY_SIZES; m++)
					simulation->cost.faults[m] += memory_touch(&memories[m], page);
		}
	}
	for (int m = 0; m < MEMORY_SIZES; m++)
		g_free(memories[m].nodes);
	return NULL;
}

struct prediction predict_cost(const struct program *program, uint32_t page_bytes)
{
	struct prediction prediction = {0};

	FOR_EACH_POINTER (struct unit, unit, program->units)
		prediction.serving_bytes += unit->tier == TIER_SERVING ? unit->size_bytes : 0;
	prediction.floor_pages = round_up(prediction.serving_bytes, page_bytes) / page_bytes;
	for (uint64_t m = 0; m < MEMORY_SIZES; m++)
		prediction.memory_pages[m] = MAX((prediction.floor_pages * (m + 1) + 2) / 4, 1);

	struct simulation before = {program, prediction.memory_pages, page_bytes, true, {0}};
	struct simulation after = {program, prediction.memory_pages, page_bytes, false, {0}};
	GThread *thread = g_thread_new("predict", simulate, &before);

	simulate(&after);
	g_thread_join(thread);
	prediction.before = before.cost;
	prediction.after = after.cost;
	return prediction;
}
