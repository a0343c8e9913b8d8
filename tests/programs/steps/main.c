#include <alloca.h>
#include <stdio.h>

#define KEEP __attribute__((noinline))

struct pair { int low, high; };
static volatile int sink;

KEEP static int note(int value) { sink += value; return sink & 7; }
__attribute__((cold, noinline)) static void complain(int code) { sink -= code; }

static inline int clamp(int value, int limit)
{
	int excess = value - limit;

	if (excess > 0) {
		int penalty = note(excess);
		return limit - penalty;
	}
	return value;
}

KEEP static int classify(int kind, struct pair range)
{
	int result = range.low;

	switch (kind) {
	case 0: result += note(1); break;
	case 1: result *= 3; break;
	case 2: { int width = range.high - range.low; result = clamp(width, 4) + note(width); break; }
	case 3: complain(kind); return -1;
	case 4: return note(range.high);
	case 5: result ^= 0x55; /* fall through */
	default: result--;
	}
	return result + range.high;
}

KEEP static int framed(int count, int odd)
{
	_Alignas(64) volatile int aligned[1];
	volatile int *room = alloca(count * 4 + 4);
	int total = 0;

	aligned[0] = room[0] = count;
	if (odd) {
		volatile int *more = alloca(count * 36 + 4);
		more[0] = 2;
		total = note(more[0]);
	}
	return total + aligned[0] + room[0];
}

KEEP static int eight(int a, int b, int c, int d, int e, int f, int g, int h) { return note(a + b + c + d + e + f + g + h); }

KEEP int walk(int rounds, int rare)
{
	int sum = 0;

	for (int i = 0; i < rounds; i++) {
		struct pair range = {i, i * 2 + rare};
		int kind = rare ? i % 7 : i % 16 == 0;

		sum += classify(kind, range);
		if (i % 11 == 3) {
			int extra = framed(i % 5, rare);
			sum += eight(i, extra, sum, kind, 1, 2, rare, rounds);
		}
		sum = clamp(sum, rare ? 20 : 1000000);
	}
	return sum;
}

int main(int argc, char **argv)
{
	printf("%d\n", argc > 1 ? walk(400, 0) : walk(8, 1));
	return 0;
}
