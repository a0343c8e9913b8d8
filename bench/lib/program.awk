# usage: awk -v count=N -f program.awk
# Writes N small C functions, a thousand to a file, and parts.c, which lists them for bench/generated.c.

function write_part(part,    file, i) {
	file = "part" part ".c"
	print "extern volatile unsigned state;" >file
	for (i = 0; i < PART; i++)
		printf "static void f%d(void) { state = state * %d + %d; }\n", part * PART + i, 2 * i + 1001, part >file
	printf "void (*const part%d[])(void) = {\n", part >file
	for (i = 0; i < PART; i++)
		printf "f%d,\n", part * PART + i >file
	print "};" >file
	close(file)
}

BEGIN {
	PART = 1000
	for (part = 0; part < count / PART; part++) {
		write_part(part)
		printf "extern void (*const part%d[])(void);\n", part >"parts.c"
		parts = parts "part" part ", "
	}
	printf "void (*const *const parts[])(void) = {%s};\n", parts >"parts.c"
	printf "const long function_count = %d;\n", count >"parts.c"
}
