/* Most of the miner's time goes into counting bits, which processors do at very different speeds. */
#pragma once

#include <stdbool.h>

/* COUNTS_BITS builds a second copy of a function, for processors that count a word's bits in one instruction.
 * COUNTS_WIDE builds a function for those that count eight words' at once; it may run
 * only if bits_count_wide(). Its arithmetic must be exact, so that both kinds give the same layout. */
#ifdef __x86_64__
#define COUNTS_BITS __attribute__((target_clones("popcnt", "default")))
#define COUNTS_WIDE __attribute__((target("avx512vpopcntdq")))
#define bits_count_wide() __builtin_cpu_supports("avx512vpopcntdq")
#else
#define COUNTS_BITS
#define COUNTS_WIDE
#define bits_count_wide() false
#endif

/* For the callees of such functions, which would otherwise be built for the oldest processor. */
#define INLINED static inline __attribute__((always_inline))
