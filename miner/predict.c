#include "miner/predict.h"

#include "common/each.h"
#include "common/parallel.h"
#include "miner/recency.h"

#include <math.h>

/* The sizes of memory on the curve, in eighths of the floor. */
static const uint32_t curve_eighths[CURVE_POINTS] = {1, 2, 3, 4, 5, 6, 7, 8, 12, 16, 32, 64};
static const uint32_t headline_points[MEMORY_SIZES] = {1, 3, 5};

/* The pages of a unit, numbered among those that hold serving code. */
struct span {
	uint32_t first, last;
};

struct simulation {
	const struct program *program;
	const uint64_t *memory_pages;
	uint32_t page_bytes, first_stretch;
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
		spans[*index].last = (uint32_t)(simulation->cost.pages - 1 - (next_page - end));
		spans[*index].first = spans[*index].last - (uint32_t)(end - 1 - first);
	}
	return spans;
}

static uint64_t count_page_touches(const GPtrArray *units, const struct span *spans)
{
	uint64_t count = 0;

	for (guint i = 0; i < units->len; i++)
		count += ((const struct unit *)units->pdata[i])->touches *
			 (spans[i].last - spans[i].first + 1);
	return count;
}

/* By distance. Those from `limit` on count as that. */
COUNTS_BITS static uint64_t *count_returns(const struct simulation *simulation, const struct span *spans,
					   uint32_t limit)
{
	const struct program *program = simulation->program;
	struct recency recency =
		recency_begin(simulation->cost.pages, count_page_touches(program->units, spans));
	uint64_t *returns = g_new0(uint64_t, limit + 1);
	uint32_t previous = UINT32_MAX;

	for (guint i = simulation->first_stretch; i < program->stretches->len; i++)
		FOR_EACH (uint32_t, unit, (const GArray *)program->stretches->pdata[i])
			for (uint32_t page = spans[*unit].first; page <= spans[*unit].last; previous = page++)
				if (page != previous)
					returns[recency_touch(&recency, page, limit)]++;
	recency_end(&recency);
	return returns;
}

static void simulate(void *data, void *unused)
{
	struct simulation *simulation = data;
	uint32_t distance = (uint32_t)simulation->memory_pages[CURVE_POINTS - 1] + 1;
	g_autofree struct span *spans = number_pages(simulation);
	g_autofree uint64_t *returns = count_returns(simulation, spans, distance);
	uint64_t faults = 0;

	for (int point = CURVE_POINTS - 1; point >= 0; point--) {
		while (distance > simulation->memory_pages[point])
			faults += returns[distance--];
		simulation->cost.faults[point] = faults;
	}
}

/* Each page faults once when it is first touched, however long the traces. */
static struct cost scale_up(struct cost cost, const struct program *program)
{
	double left_out = (double)program->dropped_touches / (double)MAX(program->kept_touches, 1);

	for (int point = 0; point < CURVE_POINTS; point++)
		cost.faults[point] += (uint64_t)(left_out * (double)(cost.faults[point] -
								     MIN(cost.faults[point], cost.pages)));
	return cost;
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

	struct simulation both[] = {{program, prediction.memory_pages, page_bytes, 0, true, {0}},
				    {program, prediction.memory_pages, page_bytes, 0, false, {0}}};

	parallel_run(simulate, both, G_N_ELEMENTS(both), sizeof *both, NULL);
	prediction.before = scale_up(both[0].cost, program);
	prediction.after = scale_up(both[1].cost, program);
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
		program, sizes->memory_pages, page_bytes, program->first_fresh_stretch, is_as_linked, {0}};
	double product = 1;

	simulate(&simulation, NULL);
	for (int size = 0; size < MEMORY_SIZES; size++)
		product *= (double)simulation.cost.faults[headline_points[size]];
	return pow(product, 1.0 / MEMORY_SIZES);
}
