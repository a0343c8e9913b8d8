#include "miner/miner.h"

#include "common/bytes.h"
#include "common/each.h"

#include "miner/chains.h"
#include "miner/keep.h"
#include "miner/refine.h"
#include "miner/stagger.h"

/* How far down the list of cooler units to look for one that fits a gap. */
enum { FILLER_REACH = 256 };

static int compare_first_touches(const void *left, const void *right)
{
	const struct unit *a = *(struct unit *const *)left, *b = *(struct unit *const *)right;

	/* Units that no burst saw wrap round to the end. The sort is stable. */
	return a->tier != b->tier ? COMPARE(a->tier, b->tier)
				  : COMPARE(a->first_touch - 1, b->first_touch - 1);
}

static int compare_discoveries(const void *left, const void *right)
{
	int order = compare_first_touches(left, right);

	return (*(struct unit *const *)left)->tier == (*(struct unit *const *)right)->tier ? -order : order;
}

static void set_tiers(const struct program *program)
{
	FOR_EACH_POINTER (struct unit, unit, program->units) {
		unit->tier = unit->phases & 1U << PHASE_SERVING ? TIER_SERVING
			     : unit->phases                     ? TIER_START_STOP
								: TIER_UNSEEN;
		if (unit->phases)
			g_hash_table_add(program->traced_objects, (void *)unit->object);
	}
}

struct page_heat {
	uint32_t page;
	uint64_t touches;
};

static int compare_heat(const void *left, const void *right)
{
	const struct page_heat *a = left, *b = right;

	return a->touches != b->touches ? COMPARE(b->touches, a->touches) : COMPARE(a->page, b->page);
}

/* Appends the grouped units to `grouped`, in order. Groups are numbered from the hottest. */
static void form_groups(const struct program *program, uint32_t page_bytes, GPtrArray *grouped)
{
	g_autoptr(GArray) items = windows_sample(program, page_bytes);

	if (!items->len)
		return;

	uint32_t page_count = refine_items(program, items, page_bytes);
	g_autofree struct page_heat *heat = g_new0(struct page_heat, page_count);
	g_autofree uint32_t *groups = g_new0(uint32_t, page_count);

	FOR_EACH (struct item, item, items)
		heat[item->page] =
			(struct page_heat){item->page, heat[item->page].touches + item->unit->touches};
	qsort(heat, page_count, sizeof *heat, compare_heat);
	for (uint32_t i = 0; i < page_count && heat[i].touches; i++)
		groups[heat[i].page] = i + 1;
	FOR_EACH (struct item, item, items)
		item->unit->group = groups[item->page];
	chains_append_groups(program, items, grouped);
	stagger_groups(program, grouped, page_bytes);
}

static void add_likely(struct unit *unit, GQueue *cooler)
{
	if (unit && unit->tier == TIER_UNSEEN) {
		unit->tier = TIER_LIKELY;
		g_queue_push_tail(cooler, unit);
	}
}

/* The rest of a function: its slices, its cold part and its clones. `done` holds the functions seen so far.
 */
static void add_siblings(const struct program *program, const struct unit *unit, GHashTable *done,
			 GQueue *cooler)
{
	const GArray *namesakes = program_find(program, unit->symbol);

	if (!g_hash_table_add(done,
			      (void *)hash_bytes((uintptr_t)namesakes, &unit->object, sizeof unit->object)))
		return;
	FOR_EACH (uint32_t, index, namesakes) {
		struct unit *sibling = program->units->pdata[*index];

		if (sibling->object == unit->object)
			add_likely(sibling, cooler);
	}
}

static void add_callees(const struct program *program, const struct unit *unit, GQueue *cooler)
{
	g_auto(GStrv) references = g_strsplit(unit->references, " ", 0);

	for (char **name = references; *name; name++)
		add_likely(program_resolve(program, unit, *name), cooler);
}

/* Traffic that training missed will reach the cold parts and the callees of what it did reach. Kept close,
 * they come in with the pages that the kernel maps around a fault anyway. */
static GQueue list_cooler_units(const struct program *program)
{
	g_autoptr(GPtrArray) executed = g_ptr_array_new();
	g_autoptr(GHashTable) done = g_hash_table_new(NULL, NULL);
	GQueue cooler = G_QUEUE_INIT;

	FOR_EACH_POINTER (struct unit, unit, program->units)
		if (unit->tier < TIER_LIKELY)
			g_ptr_array_add(executed, unit);
	g_ptr_array_sort(executed, compare_first_touches);
	FOR_EACH_POINTER (struct unit, unit, executed)
		if (!unit->group)
			g_queue_push_tail(&cooler, unit);
	/* Where training was still finding new code at its end, the next traffic will find more. */
	g_ptr_array_sort(executed, compare_discoveries);
	FOR_EACH_POINTER (struct unit, unit, executed)
		add_siblings(program, unit, done, &cooler);
	FOR_EACH_POINTER (struct unit, unit, executed)
		add_callees(program, unit, &cooler);
	return cooler;
}

/* The order so far, and where it ends. */
struct draft {
	GPtrArray *order;
	uint64_t end;
	uint32_t page_bytes, group;
	GQueue cooler;
};

static void append(struct draft *draft, struct unit *unit)
{
	draft->end = unit_offset_after(unit, draft->end, draft->page_bytes) + unit->size_bytes;
	g_ptr_array_add(draft->order, unit);
}

/* Cooler code in a page's gap costs nothing, while padding makes the file larger. */
static void fill_page(struct draft *draft)
{
	uint64_t page_end = round_up(draft->end, draft->page_bytes);
	GList *next = draft->cooler.head;

	for (int reach = FILLER_REACH; next && reach; reach--) {
		GList *link = next;
		struct unit *unit = link->data;

		next = link->next;
		if (round_up(draft->end, unit->align_bytes) + unit->size_bytes > page_end)
			continue;
		unit->group = draft->group;
		append(draft, unit);
		g_queue_delete_link(&draft->cooler, link);
	}
	draft->end = page_end;
}

GPtrArray *miner_lay_out(struct program *program, const struct layout *earlier, uint32_t page_bytes)
{
	g_autoptr(GPtrArray) grouped = g_ptr_array_new();

	set_tiers(program);
	if (earlier)
		keep_groups(program, earlier, page_bytes, grouped);
	else
		form_groups(program, page_bytes, grouped);

	struct draft draft = {g_ptr_array_new(), 0, page_bytes, 0, list_cooler_units(program)};

	FOR_EACH_POINTER (struct unit, unit, grouped) {
		if (unit->group != draft.group)
			fill_page(&draft);
		draft.group = unit->group;
		append(&draft, unit);
	}
	draft.group = 0;
	for (struct unit *unit = NULL; (unit = g_queue_pop_head(&draft.cooler));) {
		if (unit_offset_after(unit, draft.end, page_bytes) > round_up(draft.end, unit->align_bytes))
			fill_page(&draft);
		append(&draft, unit);
	}
	units_place(draft.order, page_bytes);
	return draft.order;
}
