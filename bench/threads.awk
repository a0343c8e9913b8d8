# Writes a C program, `threads COUNT FILE`, whose threads each do the same work in the same code. It adds a
# thread's mean CPU time in microseconds to FILE. Needs random.awk.

function write_step(number) {
	printf "__attribute__((noinline)) static unsigned step%d(unsigned x) {\n", number
	printf "\tfor (int i = 0; i < %d; i++)\n", 1 + below(4)
	printf "\t\tif (i & 1) { x = x * %d + 1; __asm__(\"\"); } else x ^= x >> %d;\n", 3 + below(999), 1 + below(9)
	print "\treturn x;\n}"
}

BEGIN {
	steps = 1000
	print "#include <pthread.h>\n#include <stdio.h>\n#include <stdlib.h>\n#include <time.h>"
	for (number = 0; number < steps; number++)
		write_step(number)
	print "static void *work(void *seed) {\n\tunsigned long x = (unsigned long)seed;"
	print "\tfor (int round = 0; round < 100000; round++) {"
	for (number = 0; number < steps; number++)
		printf "\t\tx = step%d(x);\n", number
	print "\t}\n\treturn (void *)x;\n}"
	print "int main(int argc, char **argv) {"
	print "\tint count = atoi(argv[1]);\n\tpthread_t threads[count];"
	print "\tfor (int i = 0; i < count; i++) pthread_create(&threads[i], NULL, work, argv);"
	print "\tfor (int i = 0; i < count; i++) pthread_join(threads[i], NULL);"
	print "\tfprintf(fopen(argv[2], \"a\"), \"%ld\\n\", (long)clock() / count);\n}"
}
