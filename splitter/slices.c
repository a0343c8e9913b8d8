#include "splitter/slices.h"

#include "common/each.h"
#include "common/unit.h"

enum {
	/* About 400 bytes. Longer slices pack into pages less well, and shorter ones cost more jumps. */
	MOST_INSTRUCTIONS = 100,
	/* A loop is aligned if it goes round this often for each time that it is entered. */
	ALIGNED_TRIPS = 32,
};

/* An edge must carry this share of both its blocks' counts. */
static const double least_share = 1.0 / 3;

struct edge {
	uint32_t from, to;
	uint64_t count;
};

struct link {
	uint32_t previous, next;
	uint32_t other_end, instructions; /* valid at both ends of a chain */
};

static int compare_edges(const void *left, const void *right)
{
	const struct edge *a = left, *b = right;
	/* Among equals, the compiler's own fall-through wins. */
	int falls = COMPARE(b->to == b->from + 1, a->to == a->from + 1);

	if (a->count != b->count)
		return COMPARE(b->count, a->count);
	return falls ? falls : COMPARE(a->from, b->from);
}

static GArray *list_edges(const struct asm_function *function, const struct profile *profile)
{
	GArray *edges = g_array_new(FALSE, FALSE, sizeof(struct edge));

	for (uint32_t i = 0; i + 1 < function->blocks->len; i++) {
		const struct asm_block *block = asm_block_at(function, i);
		struct block_heat heat = profile_heat(profile, i);
		/* A block that no burst saw has a count of 1 and no edges of its own. */
		uint64_t falls = block->flow == X86_BRANCH && heat.count > 1 ? MIN(heat.falls, heat.count)
									     : heat.count;
		uint64_t jumps =
			block->flow == X86_BRANCH && heat.count > 1 ? heat.count - falls : heat.count;

		if (asm_block_falls_through(block))
			g_array_append_vals(
				edges,
				&(struct edge){i, i + 1, MIN(falls, profile_heat(profile, i + 1).count)}, 1);
		if (block->target != ASM_NO_BLOCK)
			g_array_append_vals(
				edges,
				&(struct edge){i, block->target,
					       MIN(jumps, profile_heat(profile, block->target).count)},
				1);
	}
	g_array_sort(edges, compare_edges);
	return edges;
}

static void join(struct link *links, uint32_t tail, uint32_t head)
{
	uint32_t first = links[tail].other_end, last = links[head].other_end;
	uint32_t instructions = links[tail].instructions + links[head].instructions;

	if (links[tail].next != ASM_NO_BLOCK || links[head].previous != ASM_NO_BLOCK || first == head ||
	    head == 0 || instructions > MOST_INSTRUCTIONS)
		return;
	links[tail].next = head;
	links[head].previous = tail;
	links[first].other_end = last;
	links[last].other_end = first;
	links[first].instructions = links[last].instructions = instructions;
}

static bool belong_together(const struct profile *profile, const struct edge *edge)
{
	struct block_heat from = profile_heat(profile, edge->from), to = profile_heat(profile, edge->to);

	return edge->count && from.tier == to.tier &&
	       (from.tier != TIER_SERVING ||
		(double)edge->count >= least_share * (double)MAX(from.count, to.count));
}

static struct link *form_chains(const struct asm_function *function, const struct profile *profile,
				const GArray *edges)
{
	uint32_t count = function->blocks->len, start_stop_tail = ASM_NO_BLOCK;
	struct link *links = g_new0(struct link, count);

	for (uint32_t i = 0; i < count; i++)
		links[i] = (struct link){ASM_NO_BLOCK, ASM_NO_BLOCK, i,
					 asm_block_at(function, i)->end_ordinal -
						 asm_block_at(function, i)->ordinal};
	FOR_EACH (struct edge, edge, edges)
		if (belong_together(profile, edge))
			join(links, edge->from, edge->to);
	/* Code that runs only at start-up or shutdown gains nothing from more slices, and each has a cost. */
	for (uint32_t i = 0; i < count; i++) {
		if (links[i].previous != ASM_NO_BLOCK || profile_heat(profile, i).tier != TIER_START_STOP)
			continue;
		uint32_t tail = links[i].other_end;

		if (start_stop_tail != ASM_NO_BLOCK)
			join(links, start_stop_tail, i);
		start_stop_tail = tail;
	}
	return links;
}

static void place(struct slicing *slicing, uint32_t block, uint32_t *rank)
{
	slicing->blocks[block] = (struct placed_block){slicing->slice_count, *rank, false};
	slicing->order[(*rank)++] = block;
}

static void align_loops(struct slicing *slicing, const GArray *edges)
{
	FOR_EACH (struct edge, edge, edges) {
		const struct placed_block *from = &slicing->blocks[edge->from];
		struct placed_block *to = &slicing->blocks[edge->to];
		struct block_heat heat = profile_heat(slicing->profile, edge->to);

		if (from->slice == to->slice && to->rank <= from->rank && heat.tier == TIER_SERVING &&
		    (double)edge->count >=
			    ALIGNED_TRIPS * (double)MAX(heat.count - edge->count, ALIGNED_TRIPS))
			to->is_aligned = true;
	}
}

struct slicing *slices_choose(const struct asm_function *function, const struct profile *profile)
{
	uint32_t count = function->blocks->len, rank = 0;
	struct slicing *slicing = g_new(struct slicing, 1);
	g_autoptr(GArray) edges = list_edges(function, profile);
	g_autofree struct link *links = form_chains(function, profile, edges);

	*slicing = (struct slicing){
		function, profile, g_new0(struct placed_block, count), g_new(uint32_t, count), 0, false};
	for (uint32_t head = 0; head + 1 < count; head++) {
		if (links[head].previous != ASM_NO_BLOCK || (head && !profile_heat(profile, head).count))
			continue;
		for (uint32_t block = head; block != ASM_NO_BLOCK; block = links[block].next)
			place(slicing, block, &rank);
		slicing->slice_count++;
	}
	slicing->has_rest = rank + 1 < count;
	slicing->slice_count -= !slicing->has_rest;
	for (uint32_t block = 1; block + 1 < count; block++)
		if (!profile_heat(profile, block).count)
			place(slicing, block, &rank);
	place(slicing, count - 1, &rank);
	slicing->slice_count++;
	align_loops(slicing, edges);
	return slicing;
}

void slicing_free(struct slicing *slicing)
{
	g_free(slicing->blocks);
	g_free(slicing->order);
	g_free(slicing);
}
