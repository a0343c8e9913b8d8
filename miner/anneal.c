#include "miner/anneal.h"

#include "common/each.h"

#include <math.h>

enum { COUNT_BITS = 16, LEVELS = 3, SWAP_TRIES = 6, TEMPERATURE_STEPS = 100 };

/* Where every schedule ends. */
static const double cold = 2;

/* What a window pays for the first, second and third of its items on one page. Only the first is a real
 * cost; the others give the last few strays a reason to leave, one at a time. */
static const float level_costs[LEVELS] = {1, 0.3F, 0.15F};

struct page {
	GArray *members; /* item indexes */
	uint32_t size_bytes;
	bool has_large;
	/* For every window at once: how many of its items are here, in binary, and where that is 0, 1, 2, 3.
	 */
	struct signature count_bits[COUNT_BITS];
	struct signature exactly[LEVELS + 1];
};

struct annealer {
	struct item *items;
	uint32_t item_count, page_count, page_bytes;
	struct page *pages;
	const struct neighbours *neighbours;
	GRand *random;
};

/* Stands for the missing partner when an item moves without a swap. */
static const struct item nothing;

static uint32_t pick(const struct annealer *work, uint32_t count)
{
	return (uint32_t)((uint64_t)g_rand_int(work->random) * count >> 32);
}

/* Adds or subtracts 1 in each of the item's windows. The loops are plain enough to be vectorized. */
static void recount(struct page *page, const struct item *item, bool is_added)
{
	uint32_t bits = MAX(g_bit_storage(page->members->len), 2);
	struct signature carry = item->signature, high = {{0}};
	uint64_t direction = is_added ? UINT64_MAX : 0;

	for (uint32_t bit = 0; bit < bits; bit++) {
		uint64_t is_high = bit >= 2 ? UINT64_MAX : 0;

		for (int i = 0; i < SIGNATURE_WORDS; i++) {
			uint64_t word = page->count_bits[bit].words[i] ^= carry.words[i];

			carry.words[i] &= word ^ direction;
			high.words[i] |= word & is_high;
		}
	}
	for (int i = 0; i < SIGNATURE_WORDS; i++) {
		uint64_t ones = page->count_bits[0].words[i], twos = page->count_bits[1].words[i],
			 low = ~high.words[i];

		page->exactly[0].words[i] = low & ~twos & ~ones;
		page->exactly[1].words[i] = low & ~twos & ones;
		page->exactly[2].words[i] = low & twos & ~ones;
		page->exactly[3].words[i] = low & twos & ones;
	}
}

static void page_add(struct annealer *work, uint32_t number, uint32_t index)
{
	struct page *page = &work->pages[number];
	struct item *item = &work->items[index];

	item->page = number;
	page->size_bytes += item->size_bytes;
	page->has_large |= item->is_large;
	g_array_append_val(page->members, index);
	recount(page, item, true);
}

static void page_remove(struct annealer *work, uint32_t index)
{
	const struct item *item = &work->items[index];
	struct page *page = &work->pages[item->page];
	uint32_t position = 0;

	recount(page, item, false);
	page->size_bytes -= item->size_bytes;
	page->has_large &= !item->is_large;
	while (g_array_index(page->members, uint32_t, position) != index)
		position++;
	g_array_remove_index_fast(page->members, position);
}

static bool has_room(const struct annealer *work, const struct page *page, const struct item *in,
		     const struct item *out)
{
	return page->size_bytes + in->size_bytes - out->size_bytes <= work->page_bytes &&
	       !(in->is_large && page->has_large && !out->is_large);
}

/* The change in cost if item a of page p and item b of page q change places. */
COUNTS_BITS static float swap_cost(const struct item *a, const struct page *p, const struct item *b,
				   const struct page *q)
{
	int changes[LEVELS] = {0};
	float cost = 0;

	for (int i = 0; i < SIGNATURE_WORDS; i++) {
		uint64_t to_q = a->signature.words[i] & ~b->signature.words[i];
		uint64_t to_p = b->signature.words[i] & ~a->signature.words[i];

#pragma GCC unroll 4
		for (int level = 0; level < LEVELS; level++)
			changes[level] += __builtin_popcountll((to_q & q->exactly[level].words[i]) |
							       (to_p & p->exactly[level].words[i])) -
					  __builtin_popcountll((to_q & p->exactly[level + 1].words[i]) |
							       (to_p & q->exactly[level + 1].words[i]));
	}
	for (int level = 0; level < LEVELS; level++)
		cost += level_costs[level] * (float)changes[level];
	return cost;
}

/* An item of `to` that can make room for `item`: `nothing` if none is needed, NULL if none was found. */
static const struct item *pick_partner(const struct annealer *work, const struct item *item,
				       const struct page *to)
{
	const struct page *from = &work->pages[item->page];

	if (has_room(work, to, item, &nothing) && (!to->members->len || pick(work, 4)))
		return &nothing;
	for (int i = 0; i < SWAP_TRIES; i++) {
		const struct item *partner =
			&work->items[g_array_index(to->members, uint32_t, pick(work, to->members->len))];

		if (has_room(work, to, item, partner) && has_room(work, from, partner, item))
			return partner;
	}
	return NULL;
}

static void try_move(struct annealer *work, float temperature)
{
	uint32_t index = pick(work, work->item_count), from = work->items[index].page;
	uint32_t to = work->items[work->neighbours[index].items[pick(work, NEIGHBOURS)]].page;

	if (to == from)
		to = pick(work, work->page_count);

	const struct item *item = &work->items[index];
	const struct item *partner = to == from ? NULL : pick_partner(work, item, &work->pages[to]);

	if (!partner)
		return;

	float cost = swap_cost(item, &work->pages[from], partner, &work->pages[to]);

	if (cost > 0 && cost > -temperature * log(g_rand_double(work->random)))
		return;
	page_remove(work, index);
	if (partner != &nothing) {
		page_remove(work, (uint32_t)(partner - work->items));
		page_add(work, from, (uint32_t)(partner - work->items));
	}
	page_add(work, to, index);
}

void anneal_items(GArray *items, uint32_t page_count, uint32_t page_bytes,
		  const struct neighbours *neighbours, const struct schedule *schedule)
{
	g_autofree struct page *pages = g_new0(struct page, page_count);
	g_autoptr(GRand) random = g_rand_new_with_seed(schedule->seed);
	struct annealer work = {(void *)items->data, items->len, page_count, page_bytes, pages,
				neighbours,          random};
	uint64_t moves = (uint64_t)schedule->moves_per_item * items->len / TEMPERATURE_STEPS;

	for (uint32_t i = 0; i < page_count; i++)
		pages[i].members = g_array_new(FALSE, FALSE, sizeof(uint32_t));
	for (uint32_t i = 0; i < items->len; i++)
		page_add(&work, work.items[i].page, i);
	for (int step = 0; step < TEMPERATURE_STEPS; step++) {
		float temperature =
			(float)(schedule->temperature *
				pow(cold / schedule->temperature, (double)step / (TEMPERATURE_STEPS - 1)));

		for (uint64_t move = 0; move < moves; move++)
			try_move(&work, temperature);
	}
	for (uint32_t i = 0; i < page_count; i++)
		g_array_unref(pages[i].members);
}
