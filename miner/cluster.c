#include "miner/cluster.h"

#include "common/each.h"

#include <stdlib.h>

/* How many of the following clusters, in each of two orders, a cluster is compared with. */
enum { REACH = 160 };

struct cluster {
	uint32_t parent; /* itself, until it is merged away */
	uint32_t version;
	uint32_t size_bytes, window_count, first_touch;
	bool is_large;
	struct signature signature;
};

struct pair {
	float likeness;
	uint32_t a, b;
	uint32_t versions; /* the sum of both, when the likeness was computed */
};

struct clustering {
	struct cluster *clusters;
	uint32_t count, page_bytes;
	GSequence *queue; /* struct pair, most alike first */
};

static bool fit_together(const struct clustering *work, const struct cluster *a, const struct cluster *b)
{
	return a != b && a->size_bytes + b->size_bytes <= work->page_bytes && !(a->is_large && b->is_large);
}

static struct pair pair_up(const struct clustering *work, uint32_t a, uint32_t b)
{
	const struct cluster *first = &work->clusters[a], *second = &work->clusters[b];
	uint32_t shared = windows_count_shared(&first->signature, &second->signature);

	return (struct pair){(float)shared / (float)(first->window_count + second->window_count - shared), a,
			     b, first->version + second->version};
}

static int compare_pairs(const void *left, const void *right, void *unused)
{
	const struct pair *x = left, *y = right;

	if (x->likeness != y->likeness)
		return COMPARE(y->likeness, x->likeness);
	return x->a != y->a ? COMPARE(x->a, y->a) : COMPARE(x->b, y->b);
}

static void enqueue(struct clustering *work, struct pair pair)
{
	g_sequence_insert_sorted(work->queue, g_memdup2(&pair, sizeof pair), compare_pairs, NULL);
}

/* Keeps a cluster's best partners, best first. An unused place has a likeness below 0. */
static void offer(struct pair best[NEIGHBOURS], struct pair pair)
{
	if (pair.likeness <= best[NEIGHBOURS - 1].likeness)
		return;
	for (int i = 0; i < NEIGHBOURS; i++)
		if (best[i].b == pair.b)
			return;

	int place = NEIGHBOURS - 1;

	for (; place > 0 && best[place - 1].likeness < pair.likeness; place--)
		best[place] = best[place - 1];
	best[place] = pair;
}

static int by_first_touch(const void *a, const void *b, void *clusters)
{
	const struct cluster *list = clusters;

	return COMPARE(list[*(const uint32_t *)a].first_touch, list[*(const uint32_t *)b].first_touch);
}

static int by_window_count(const void *a, const void *b, void *clusters)
{
	const struct cluster *list = clusters;
	int order = COMPARE(list[*(const uint32_t *)a].window_count, list[*(const uint32_t *)b].window_count);

	return order ? order : by_first_touch(a, b, clusters);
}

/* Alike clusters are in about as many windows, and often first ran at about the same time. */
static void queue_candidates(struct clustering *work, struct neighbours *neighbours)
{
	static const GCompareDataFunc orders[] = {by_first_touch, by_window_count};
	g_autoptr(GArray) roots = g_array_new(FALSE, FALSE, sizeof(uint32_t));
	g_autofree struct pair *best = g_new0(struct pair, (size_t)work->count * NEIGHBOURS);

	for (uint32_t i = 0; i < work->count * NEIGHBOURS; i++)
		best[i] = (struct pair){-1, i / NEIGHBOURS, i / NEIGHBOURS, 0};
	for (uint32_t i = 0; i < work->count; i++)
		if (work->clusters[i].parent == i)
			g_array_append_val(roots, i);
	for (size_t order = 0; order < G_N_ELEMENTS(orders); order++) {
		g_array_sort_with_data(roots, orders[order], work->clusters);
		for (uint32_t i = 0; i < roots->len; i++) {
			for (uint32_t j = i + 1; j < MIN(roots->len, i + REACH); j++) {
				uint32_t a = g_array_index(roots, uint32_t, i),
					 b = g_array_index(roots, uint32_t, j);

				if (!fit_together(work, &work->clusters[a], &work->clusters[b]))
					continue;
				struct pair pair = pair_up(work, a, b);

				offer(&best[a * NEIGHBOURS], pair);
				offer(&best[b * NEIGHBOURS],
				      (struct pair){pair.likeness, b, a, pair.versions});
			}
		}
	}
	for (uint32_t i = 0; i < work->count * NEIGHBOURS; i++) {
		if (best[i].likeness >= 0)
			enqueue(work, best[i]);
		if (neighbours)
			neighbours[i / NEIGHBOURS].items[i % NEIGHBOURS] = best[i].b;
	}
}

static uint32_t find_root(const struct clustering *work, uint32_t index)
{
	while (work->clusters[index].parent != index)
		index = work->clusters[index].parent = work->clusters[work->clusters[index].parent].parent;
	return index;
}

static void merge(struct clustering *work, uint32_t into, uint32_t from)
{
	struct cluster *a = &work->clusters[into], *b = &work->clusters[from];

	b->parent = into;
	a->version++;
	a->size_bytes += b->size_bytes;
	a->is_large |= b->is_large;
	a->first_touch = MIN(a->first_touch, b->first_touch);
	for (int i = 0; i < SIGNATURE_WORDS; i++)
		a->signature.words[i] |= b->signature.words[i];
	a->window_count = windows_count_shared(&a->signature, &a->signature);
}

/* A pair that has changed since it was queued is weighed again instead of merged. */
static bool merge_queue(struct clustering *work)
{
	bool has_merged = false;

	while (!g_sequence_is_empty(work->queue)) {
		GSequenceIter *first = g_sequence_get_begin_iter(work->queue);
		struct pair pair = *(struct pair *)g_sequence_get(first);
		uint32_t a = find_root(work, pair.a), b = find_root(work, pair.b);

		g_sequence_remove(first);
		if (!fit_together(work, &work->clusters[a], &work->clusters[b]))
			continue;
		if (a == pair.a && b == pair.b &&
		    work->clusters[a].version + work->clusters[b].version == pair.versions) {
			merge(work, a, b);
			has_merged = true;
		} else {
			enqueue(work, pair_up(work, a, b));
		}
	}
	return has_merged;
}

uint32_t cluster_items(GArray *items, uint32_t page_bytes, struct neighbours *neighbours)
{
	struct cluster *clusters = g_aligned_alloc(items->len, sizeof *clusters, _Alignof(struct cluster));
	g_autoptr(GSequence) queue = g_sequence_new(g_free);
	struct clustering work = {clusters, items->len, page_bytes, queue};
	struct item *list = (void *)items->data;
	uint32_t page_count = 0;

	for (uint32_t i = 0; i < items->len; i++)
		clusters[i] = (struct cluster){i,
					       0,
					       list[i].size_bytes,
					       windows_count_shared(list[i].signature, list[i].signature),
					       list[i].unit->first_touch,
					       list[i].is_large,
					       *list[i].signature};
	queue_candidates(&work, neighbours);
	while (merge_queue(&work))
		queue_candidates(&work, NULL);

	for (uint32_t i = 0; i < items->len; i++)
		if (clusters[i].parent == i)
			list[i].page = page_count++;
	for (uint32_t i = 0; i < items->len; i++)
		list[i].page = list[find_root(&work, i)].page;
	g_aligned_free(clusters);
	return page_count;
}

static int by_long_windows(const void *a, const void *b)
{
	return COMPARE((*(struct item *const *)b)->long_windows, (*(struct item *const *)a)->long_windows);
}

uint32_t cluster_by_presence(GArray *items, uint32_t page_bytes)
{
	enum { OPEN_PAGES = 16 };
	g_autoptr(GPtrArray) order = g_ptr_array_new();
	g_autofree uint32_t *sizes = g_new0(uint32_t, items->len);
	g_autofree bool *has_large = g_new0(bool, items->len);
	uint32_t page_count = 0;

	FOR_EACH (struct item, item, items)
		g_ptr_array_add(order, item);
	g_ptr_array_sort(order, by_long_windows);
	FOR_EACH_POINTER (struct item, item, order) {
		uint32_t page = page_count - MIN(page_count, OPEN_PAGES);

		while (sizes[page] + item->size_bytes > page_bytes || (has_large[page] && item->is_large))
			page++;
		sizes[item->page = page] += item->size_bytes;
		has_large[page] |= item->is_large;
		page_count = MAX(page_count, page + 1);
	}
	return page_count;
}
