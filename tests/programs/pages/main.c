/* Twelve hot functions of 1,500 bytes, each followed by a cold one, and one of 6,000 bytes.
 * With an argument it also calls rare(), and prints the depth of the stack there. */
#include <execinfo.h>
#include <stdio.h>

#define SIZED(name, bytes) \
	__attribute__((noipa)) void name(void) { __asm__ volatile(".rept " #bytes "\nnop\n.endr"); }
#define PAIR(n) SIZED(hot_##n, 1500) SIZED(cold_##n, 3000)
#define CALL(n) hot_##n();
#define EACH(X) X(0) X(1) X(2) X(3) X(4) X(5) X(6) X(7) X(8) X(9) X(10) X(11)

EACH(PAIR)
SIZED(large, 6000)

__attribute__((noipa)) void rare(void)
{
	void *frames[16];

	printf("%d frames\n", backtrace(frames, 16));
}

int main(int argc, char **argv)
{
	for (int i = 0; i < 200; i++) {
		EACH(CALL)
		large();
	}
	if (argc > 1)
		rare();
	puts("done");
	return 0;
}
