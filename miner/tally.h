/* How many of a page's items each window holds, and what a change to that costs.
 *
 * The counts are kept in binary with a bit plane for each digit, so that one operation serves 512 windows. */
#pragma once

#include "miner/bits.h"
#include "miner/windows.h"

enum { COUNT_BITS = 16, BLOCK_WORDS = 8, BLOCKS = SIGNATURE_WORDS / BLOCK_WORDS };

/* What a window pays for the first, second and third of its items on one page. Only the first is a real
 * cost; the others give the last few strays a reason to leave, one at a time. */
enum { PAGE_COST = 20, SECOND_COST = 6, THIRD_COST = 3 };

typedef uint64_t word_block __attribute__((vector_size(BLOCK_WORDS * sizeof(uint64_t)), may_alias));

struct tally {
	struct signature many; /* where the count is 4 or more */
	struct signature digits[COUNT_BITS];
};

/* One item comes and another goes. No count is above `most`, before or after. */
INLINED void tally_exchange(struct tally *tally, const struct signature *in, const struct signature *out,
			    uint32_t most)
{
	uint32_t digit_count = g_bit_storage(most);

	for (int block = 0; block < BLOCKS; block++) {
		word_block rises = ((const word_block *)in)[block];
		word_block carry = rises ^ ((const word_block *)out)[block], many = {0};

		for (uint32_t digit = 0; digit < digit_count; digit++) {
			word_block *plane = (word_block *)&tally->digits[digit] + block;

			*plane ^= carry;
			carry &= *plane ^ rises;
			if (digit >= 2)
				many |= *plane;
		}
		((word_block *)&tally->many)[block] = many;
	}
}

INLINED int64_t count_bits(uint64_t word)
{
	return __builtin_popcountll(word);
}

/* In one word of the windows, the change in cost if item a of page p and item b of page q change places. */
INLINED int64_t tally_word_cost(const struct signature *a, const struct tally *p, const struct signature *b,
				const struct tally *q, int i)
{
	uint64_t to_q = a->words[i] & ~b->words[i], moved = a->words[i] ^ b->words[i];
	/* Each window's count on the page that gains an item, and on the one that loses it. */
	uint64_t ones = to_q & (p->digits[0].words[i] ^ q->digits[0].words[i]);
	uint64_t twos = to_q & (p->digits[1].words[i] ^ q->digits[1].words[i]);
	uint64_t many = to_q & (p->many.words[i] ^ q->many.words[i]);
	uint64_t gains = moved & ~(p->many.words[i] ^ many), loses = moved & ~(q->many.words[i] ^ many);
	uint64_t gain_1 = p->digits[0].words[i] ^ ones, gain_2 = p->digits[1].words[i] ^ twos;
	uint64_t lose_1 = q->digits[0].words[i] ^ ones, lose_2 = q->digits[1].words[i] ^ twos;

	return PAGE_COST * (count_bits(gains & ~gain_2 & ~gain_1) - count_bits(loses & ~lose_2 & lose_1)) +
	       SECOND_COST * (count_bits(gains & ~gain_2 & gain_1) - count_bits(loses & lose_2 & ~lose_1)) +
	       THIRD_COST * (count_bits(gains & gain_2 & ~gain_1) - count_bits(loses & lose_2 & lose_1));
}

/* Whether that swap costs no more than `limit`. Most swaps are far worse, and a third of the windows shows
 * it. */
INLINED bool tally_allows_swap(const struct signature *a, const struct tally *p, const struct signature *b,
			       const struct tally *q, int64_t limit)
{
	enum { PARTS = 3, DOUBT = 4 * PAGE_COST };
	int64_t cost = 0;

	for (int part = 0; part < PARTS && cost <= limit + DOUBT; part++) {
		int64_t sums[BLOCK_WORDS] = {0};

		for (int block = part; block < BLOCKS; block += PARTS)
			for (int i = 0; i < BLOCK_WORDS; i++)
				sums[i] += tally_word_cost(a, p, b, q, block * BLOCK_WORDS + i);
		for (int i = 0; i < BLOCK_WORDS; i++)
			cost += sums[i];
	}
	return cost <= limit;
}
