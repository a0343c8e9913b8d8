/* The miner's bit tricks, each against the plain way to the same answer. */
#include "miner/recency.h"
#include "miner/tally.h"

enum { PAGES = 200, TOUCHES = 20000, LIMIT = 150, ITEMS = 12 };

static void test_distances(void)
{
	struct recency recency = recency_begin(PAGES, TOUCHES);
	g_autoptr(GRand) random = g_rand_new_with_seed(1);
	GQueue stack = G_QUEUE_INIT;

	for (int i = 0; i < TOUCHES; i++) {
		int page = g_rand_int_range(random, 0, g_rand_int_range(random, 1, PAGES));
		int depth = g_queue_index(&stack, GINT_TO_POINTER(page));

		g_assert_cmpuint(recency_touch(&recency, (uint32_t)page, LIMIT), ==,
				 depth < 0 ? LIMIT : MIN(depth + 1, LIMIT));
		g_queue_remove(&stack, GINT_TO_POINTER(page));
		g_queue_push_head(&stack, GINT_TO_POINTER(page));
	}
	g_queue_clear(&stack);
	recency_end(&recency);
}

static struct signature items[ITEMS], nothing;

static int64_t cost_of(const int pages[ITEMS])
{
	int64_t cost = 0;

	for (int window = 0; window < SIGNATURE_WORDS * 64; window++) {
		uint64_t counts[2] = {0};

		for (int i = 0; i < ITEMS; i++)
			counts[pages[i]] += items[i].words[window / 64] >> window % 64 & 1;
		for (int page = 0; page < 2; page++)
			cost += PAGE_COST * (counts[page] >= 1) + SECOND_COST * (counts[page] >= 2) +
				THIRD_COST * (counts[page] >= 3);
	}
	return cost;
}

static void test_swaps(void)
{
	static struct tally tallies[2];
	g_autoptr(GRand) random = g_rand_new_with_seed(1);
	int pages[ITEMS];

	for (int i = 0; i < ITEMS; i++) {
		for (int word = 0; word < SIGNATURE_WORDS; word++)
			items[i].words[word] = (uint64_t)g_rand_int(random) << word % 32;
		pages[i] = i % 2;
		tally_exchange(&tallies[i % 2], &items[i], &nothing, ITEMS);
	}
	for (int a = 0, b = 1; b < ITEMS; a++, b++) {
		struct tally *p = &tallies[pages[a]], *q = &tallies[pages[b]];
		int64_t change = -cost_of(pages);

		if (p == q)
			continue;
		pages[a] = !pages[a];
		pages[b] = !pages[b];
		change += cost_of(pages);
		for (int word = 0; word < SIGNATURE_WORDS; word++)
			change -= tally_word_cost(&items[a], p, &items[b], q, word);
		g_assert_cmpint(change, ==, 0);
		tally_exchange(p, &items[b], &items[a], ITEMS);
		tally_exchange(q, &items[a], &items[b], ITEMS);
	}
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_add_func("/recency/a distance is a depth in the stack of pages", test_distances);
	g_test_add_func("/tally/a swap costs what counting anew gives", test_swaps);
	return g_test_run();
}
