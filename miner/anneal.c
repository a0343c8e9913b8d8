#include "miner/anneal.h"

#include "common/each.h"
#include "miner/tally.h"

#include <math.h>

enum { SWAP_TRIES = 6, LIMITS = 256 };

/* Where every schedule ends. */
static const double cold = 2;

struct page {
	GArray *members; /* item indexes */
	uint32_t size_bytes;
	bool has_large;
	struct tally *tally;
};

struct annealer {
	struct item *items;
	uint32_t page_count, page_bytes;
	struct page *pages;
	const struct neighbours *neighbours;
	uint64_t random;
	/* How much a move may cost, as an even sample of the distribution at the present temperature. */
	int32_t limits[LIMITS];
};

/* Stands for the missing partner when an item moves without a swap. */
static const struct item nothing = {.signature = &(struct signature){{0}}};

/* Knuth's linear congruential generator. GLib's would take as long as the rest of a move. */
INLINED uint32_t pick(struct annealer *work, uint32_t count)
{
	work->random = work->random * 6364136223846793005U + 1442695040888963407U;
	return (uint32_t)((work->random >> 32) * count >> 32);
}

/* `in` takes the place of `out`, which is at `position` among the members. Either may be `nothing`. */
INLINED void page_exchange(struct annealer *work, uint32_t number, const struct item *in,
			   const struct item *out, uint32_t position)
{
	struct page *page = &work->pages[number];

	tally_exchange(page->tally, in->signature, out->signature, page->members->len + 1);
	page->size_bytes += in->size_bytes - out->size_bytes;
	page->has_large = in->is_large || (page->has_large && !out->is_large);
	if (in == &nothing) {
		g_array_remove_index_fast(page->members, position);
		return;
	}
	if (out == &nothing)
		g_array_set_size(page->members, (position = page->members->len) + 1);
	g_array_index(page->members, uint32_t, position) = (uint32_t)(in - work->items);
	work->items[in - work->items].page = number;
}

INLINED bool has_room(const struct annealer *work, const struct page *page, const struct item *in,
		      const struct item *out)
{
	return page->size_bytes + in->size_bytes - out->size_bytes <= work->page_bytes &&
	       !(in->is_large && page->has_large && !out->is_large);
}

/* An item of `to` that can make room for `item`: `nothing` if none is needed, NULL if none was found. */
INLINED const struct item *pick_partner(struct annealer *work, const struct item *item, const struct page *to,
					uint32_t *position)
{
	const struct page *from = &work->pages[item->page];

	if (has_room(work, to, item, &nothing) && (!to->members->len || pick(work, 4)))
		return &nothing;
	for (int i = 0; i < SWAP_TRIES; i++) {
		*position = pick(work, to->members->len);

		const struct item *partner = &work->items[g_array_index(to->members, uint32_t, *position)];

		if (has_room(work, to, item, partner) && has_room(work, from, partner, item))
			return partner;
	}
	return NULL;
}

INLINED void try_move(struct annealer *work, uint32_t from, uint32_t position)
{
	uint32_t index = g_array_index(work->pages[from].members, uint32_t, position), partner_position = 0;
	uint32_t to = work->items[work->neighbours[index].items[pick(work, NEIGHBOURS)]].page;

	if (to == from)
		to = pick(work, work->page_count);

	const struct item *item = &work->items[index];
	const struct item *partner =
		to == from ? NULL : pick_partner(work, item, &work->pages[to], &partner_position);

	if (!partner || !tally_allows_swap(item->signature, work->pages[from].tally, partner->signature,
					   work->pages[to].tally, work->limits[pick(work, LIMITS)]))
		return;
	page_exchange(work, from, partner, item, position);
	page_exchange(work, to, item, partner, partner_position);
}

/* A move for each item. Going page by page keeps one side of every move in the cache. */
INLINED void sweep(struct annealer *work)
{
	for (uint32_t page = 0; page < work->page_count; page++)
		for (uint32_t position = work->pages[page].members->len; position-- > 0;)
			try_move(work, page, position);
}

COUNTS_BITS static void sweep_narrow(struct annealer *work)
{
	sweep(work);
}

COUNTS_WIDE static void sweep_wide(struct annealer *work)
{
	sweep(work);
}

static void set_temperature(struct annealer *work, double temperature)
{
	for (int i = 0; i < LIMITS; i++)
		work->limits[i] = (int32_t)(-temperature * PAGE_COST * log((i + 0.5) / LIMITS));
}

void anneal_items(GArray *items, uint32_t page_count, uint32_t page_bytes,
		  const struct neighbours *neighbours, const struct schedule *schedule)
{
	g_autofree struct page *pages = g_new0(struct page, page_count);
	struct tally *tallies = g_aligned_alloc0(page_count, sizeof *tallies, _Alignof(struct tally));
	struct annealer work = {(void *)items->data, page_count,     page_bytes, pages,
				neighbours,          schedule->seed, {0}};

	for (uint32_t i = 0; i < page_count; i++)
		pages[i] = (struct page){g_array_new(FALSE, FALSE, sizeof(uint32_t)), .tally = &tallies[i]};
	FOR_EACH (struct item, item, items)
		page_exchange(&work, item->page, item, &nothing, 0);
	for (uint32_t step = 1; step <= schedule->moves_per_item; step++) {
		set_temperature(&work, schedule->temperature * pow(cold / schedule->temperature,
								   (double)step / schedule->moves_per_item));
		(bits_count_wide() ? sweep_wide : sweep_narrow)(&work);
	}
	for (uint32_t i = 0; i < page_count; i++)
		g_array_unref(pages[i].members);
	g_aligned_free(tallies);
}
