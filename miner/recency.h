/* The distance of a return to a page: how many pages were touched since it last was, itself included. A
 * memory that evicts the least recently used page faults exactly when that exceeds its size (Mattson et al.,
 * 1970).
 *
 * Each touch has a bit, which stays set while it is its page's latest (Bennett and Kruskal, 1975). After
 * a b c b the bits are 1 0 1 1, so a is at 3. On average a touch costs one word for every 64 pages. */
#pragma once

#include "miner/bits.h"

#include <glib.h>
#include <stdint.h>

struct recency {
	uint64_t *latest; /* by page: the time of its last touch, or 0 */
	uint64_t *bits;   /* by time */
	uint64_t now;
};

static inline struct recency recency_begin(uint64_t page_count, uint64_t most_touches)
{
	return (struct recency){g_new0(uint64_t, page_count), g_new0(uint64_t, most_touches / 64 + 1), 0};
}

static inline void recency_end(const struct recency *recency)
{
	g_free(recency->latest);
	g_free(recency->bits);
}

/* Returns the page's distance, or `limit` if that is less or the page is new. */
INLINED uint32_t recency_touch(struct recency *recency, uint32_t page, uint32_t limit)
{
	uint64_t then = recency->latest[page], now = ++recency->now, *bits = recency->bits;
	uint32_t distance = then ? (uint32_t)__builtin_popcountll(bits[then / 64] >> then % 64) : limit;

	for (uint64_t word = then / 64 + 1; word <= now / 64 && distance < limit; word++)
		distance += (uint32_t)__builtin_popcountll(bits[word]);
	bits[then / 64] &= ~(1ULL << then % 64);
	bits[now / 64] |= 1ULL << now % 64;
	recency->latest[page] = now;
	return MIN(distance, limit);
}
