#include "miner/tryout.h"

#include "common/each.h"
#include "miner/recency.h"

#include <math.h>
#include <string.h>

enum {
	SAMPLE_TOUCHES = 3 << 20,
	/* A unit that ran this few touches ago is in any memory of interest, so its return is left out. */
	RECENT_TOUCHES = 24,
	/* Added to each count of faults, so that a handful of them cannot steer the layout. */
	NOISE_FAULTS = 100,
	FRESH_WORDS = (FOOTPRINT_WORDS - LASTING_WORDS) / 2, /* of each footprint, at each turn */
};

/* The sizes of memory that count, as shares of the executed code. */
static const double smallest_share = 0.22, largest_share = 0.8;

static void sample_stretch(GArray *touches, const GArray *stretch, const uint32_t *items_of_units,
			   uint32_t *last_kept)
{
	FOR_EACH (uint32_t, unit, stretch) {
		uint32_t item = items_of_units[*unit];

		if (item == UINT32_MAX || touches->len == SAMPLE_TOUCHES ||
		    (last_kept[item] && touches->len - last_kept[item] < RECENT_TOUCHES))
			continue;
		g_array_index(touches, uint32_t, touches->len++) = item;
		last_kept[item] = touches->len;
	}
}

/* Stretches are taken at a stride of the golden ratio, so the sample is even however early it fills. */
static GArray *sample_touches(const struct program *program, const GArray *items)
{
	GArray *touches = g_array_sized_new(FALSE, FALSE, sizeof(uint32_t), SAMPLE_TOUCHES);
	guint count = program->stretches->len;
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
		sample_stretch(touches, program->stretches->pdata[index], items_of_units, last_kept);
	}
	return touches;
}

struct course course_plan(const struct program *program, const GArray *items, uint32_t packed_pages,
			  uint32_t page_count)
{
	double executed_pages = program_executed_share(program) * packed_pages;
	/* Whole functions call through the PLT, whose pages take their place in any memory first. */
	double plt_pages = program_executed_share(program) < 1 ? 2 : 0;

	return (struct course){sample_touches(program, items),
			       (uint32_t)MAX(smallest_share * executed_pages - plt_pages, 1),
			       (uint32_t)MAX(largest_share * executed_pages - plt_pages, 1), page_count};
}

struct tryout tryout_begin(const struct course *course, GArray *items)
{
	return (struct tryout){course, items, g_new(uint32_t, course->touches->len),
			       g_new0(double, course->largest + 2)};
}

void tryout_end(const struct tryout *tryout)
{
	g_array_unref(tryout->items);
	g_free(tryout->distances);
	g_free(tryout->faults);
}

COUNTS_BITS double tryout_run(const struct tryout *tryout)
{
	const struct course *course = tryout->course;
	const struct item *items = (void *)tryout->items->data;
	uint32_t *distance = tryout->distances, limit = course->largest + 2;
	g_autofree uint32_t *returns = g_new0(uint32_t, limit + 1); /* by distance */
	struct recency recency = recency_begin(course->page_count, course->touches->len);
	double cost = 0, faults = NOISE_FAULTS;

	FOR_EACH (uint32_t, item, course->touches)
		returns[ *distance++ = recency_touch(&recency, items[*item].page, limit)]++;
	recency_end(&recency);
	for (uint32_t size = course->largest + 1; size >= course->smallest; size--) {
		tryout->faults[size] = faults += returns[size + 1];
		cost += size <= course->largest ? log(faults) : 0;
	}
	return cost;
}

/* By distance, what a return stands to gain from a page less, and to lose from a page more. */
static double *weigh_distances(const struct tryout *tryout)
{
	double *weights = g_new0(double, tryout->course->largest + 3);

	for (uint32_t size = tryout->course->smallest; size <= tryout->course->largest; size++) {
		weights[size] += 1 / tryout->faults[size];
		weights[size + 1] += 1 / tryout->faults[size];
	}
	return weights;
}

/* Windows are gathered a word at a time, since the signatures lie far apart in memory. */
struct drawing {
	const GArray *items;
	uint32_t *times; /* by item, of its last touch */
	uint64_t *words; /* by item */
	uint32_t count, turn;
};

static void draw_window(struct drawing *drawing, uint32_t since)
{
	uint32_t fresh = drawing->count / 64;
	uint32_t word = fresh / FRESH_WORDS * FOOTPRINT_WORDS + LASTING_WORDS + fresh % FRESH_WORDS * 2 +
			drawing->turn % 2;

	for (uint32_t i = 0, count = drawing->items->len; i < count; i++)
		drawing->words[i] = drawing->words[i] << 1 | (drawing->times[i] >= since);
	if (++drawing->count % 64 == 0)
		for (uint32_t i = 0; i < drawing->items->len; i++)
			g_array_index(drawing->items, struct item, i).signature->words[word] =
				drawing->words[i];
}

/* Returns are drawn in proportion to their weights. */
void tryout_resample(const struct tryout *tryout, uint32_t turn)
{
	enum { WINDOWS = FOOTPRINTS * FRESH_WORDS * 64 };
	const GArray *touches = tryout->course->touches;
	g_autofree uint32_t *item_times = g_new0(uint32_t, tryout->items->len);
	g_autofree uint64_t *words = g_new0(uint64_t, tryout->items->len);
	g_autofree uint32_t *page_times = g_new0(uint32_t, tryout->course->page_count);
	g_autofree double *weights = weigh_distances(tryout);
	struct drawing drawing = {tryout->items, item_times, words, 0, turn};
	double total = 0, drawn = 0;

	for (uint32_t i = 0; i < touches->len; i++)
		total += weights[tryout->distances[i]];
	for (uint32_t i = 0; i < touches->len; i++) {
		uint32_t item = g_array_index(touches, uint32_t, i);
		uint32_t page = g_array_index(tryout->items, struct item, item).page;

		item_times[item] = i + 1;
		drawn += weights[tryout->distances[i]];
		while (drawn * WINDOWS > total * (drawing.count + 0.5) && drawing.count < WINDOWS)
			draw_window(&drawing, page_times[page]);
		page_times[page] = i + 1;
	}
}
