/* Drives the functions that lib/program.awk writes. Each kind of request calls some functions of its own,
 * which lie all over the program, and as many that other kinds call too. The events grow in step with the
 * functions. */
#include <stdlib.h>

enum { PART = 1000, CALLS = 25, REQUESTS_PER_KIND = 40, SCATTER = 7919 };

extern void (*const *const parts[])(void);
extern const long function_count;
volatile unsigned state;

static void call(long number)
{
	number = number * SCATTER % function_count;
	parts[number / PART][number % PART]();
}

/* Low numbers are the most common. */
static long pick(long count, unsigned short seed[3])
{
	return (long)((double)count * erand48(seed) * erand48(seed) * erand48(seed));
}

static void serve(long kind)
{
	unsigned short seed[3] = {1, 2, (unsigned short)kind};

	for (int i = 0; i < CALLS; i++) {
		call(kind * CALLS + i);
		call(pick(function_count, seed));
	}
}

int main(void)
{
	long kinds = function_count / CALLS;
	unsigned short seed[3] = {0};

	for (long i = 0; i < kinds * REQUESTS_PER_KIND; i++)
		serve(i % REQUESTS_PER_KIND ? pick(kinds, seed) : i / REQUESTS_PER_KIND);
}
