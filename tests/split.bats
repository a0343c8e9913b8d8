#!/usr/bin/env bats
# The source splitter: `slicer split` and `slicer build --split source`.
load common

# Splits src/main.c, compiles the parts with the given flags, and compares their output with the original's.
split_and_compare() {
	slicer split src --build "cc $* -c main.c" -o units --json >result.json
	jq -e '.unchanged == []' result.json
	cc "$@" units/main/*.c -o parts
	(cd src && cc "$@" main.c -o ../whole)
	./whole >expected
	[ -s expected ]
	./parts | cmp - expected
}

is_as_written() { jq -e '.files[0].text == "as written"' result.json; }

@test "each function gets a file of its own, and a static stays shared" {
	write_program <<-'C'
		#include <stdio.h>
		static int hits;
		/* Counts one. */
		static void hit(void) { static int own; hits += ++own; }
		static inline int twice(int x) { return 2 * x; }
		int main(void) { hit(); hit(); printf("%d\n", twice(hits)); return 0; }
	C
	split_and_compare -Wall -Wextra -Werror
	[ "$(echo units/main/*)" = "$(echo units/main/{hit.c,main.c,shared-data.c,shared.h,twice.c})" ]
	grep -qF '/* Counts one. */' units/main/hit.c
	grep -qxF '#include <stdio.h>' units/main/shared.h
	grep -qxF 'int hits;' units/main/shared-data.c
}

@test "macros and conditionals stay as written, and each function meets the macros that it did" {
	write_program <<-'C'
		#include <stdio.h>
		#define STEP 1
		static int first(int x) { return x + STEP; }
		static int table[] = {STEP, [4] = STEP};
		#undef STEP
		#define STEP 50
		#ifndef OTHER
		static int second(int x)
		{
		#define INNER 7
		#ifdef NEVER
			return 0;
		#else
			return x + STEP;
		#endif
		}
		#else
		static int second(int x) { return -1; }
		#endif
		#undef STEP
		#define STEP 900
		int main(void) { printf("%d %d %d %zu %d\n", first(1), second(1), INNER + STEP, sizeof table, table[4]); }
	C
	split_and_compare -O2
	is_as_written
	grep -qF 'x + STEP' units/main/first.c
	grep -qxF '#ifdef NEVER' units/main/second.c
}

@test "__func__, __FILE__ and __LINE__ keep their values, in local headers too" {
	write_program <<-'C'
		#include <stdio.h>
		#include "../src/where.h"
		static int line = __LINE__;
		static void here(void) { printf("%s %s %d\n", __func__, __FILE__, __LINE__); }
		#line 500 "grammar.y"
		int main(void) { here(); printf("%s %d %d %s\n", __FILE__, __LINE__, line, where()); }
	C
	echo 'static inline const char *where(void) { return __FILE__; }' >src/where.h
	split_and_compare -O2
	is_as_written
}

@test "functions that a macro defines are split, and the rest of the file stays as written" {
	write_program <<-'C'
		#include <stdio.h>
		#define COUNTER(n) static int n; static int n##_next(void) { return ++n; }
		#define LIMIT 3
		COUNTER(a)
		int main(void) { while (a_next() < LIMIT) printf("%d\n", a); }
	C
	split_and_compare -O2
	is_as_written
	[ -f units/main/a_next.c ]
	grep -q LIMIT units/main/main.c
}

@test "state in a header is not copied: the file is split from its preprocessed text" {
	write_program <<-'C'
		#include <stdio.h>
		#include "next.h"
		static int other(void) { return next(); }
		int main(void) { other(); printf("%d\n", next()); }
	C
	echo 'static inline int next(void) { static int n; return ++n; }' >src/next.h
	split_and_compare -O2 -Wall -Werror
	jq -e '.files[0].text == "preprocessed"' result.json
}

@test "a static named like a built-in function keeps its own meaning" {
	write_program <<-'C'
		int printf(const char *, ...);
		static int abs(int x) { return x - 1; }
		int main(void) { printf("%d\n", abs(-5)); }
	C
	split_and_compare -O2 -w
	[ -f units/main/abs.c ]
}

@test "functions that cannot be parted are listed with the cause" {
	use_program cases/alias-weak-visibility
	run -0 slicer split src -o units
	[[ $output == *'lib.c: impl: an alias names it'* ]]
	cc units/*/*.c -o prog
	./prog | cmp - src/expected.txt
}

@test "compile_commands.json builds every file, under the build's strict flags" {
	use_program cases/strict-c89
	slicer split src -o units
	jq -r '.[] | "cd \(.directory | @sh) && \(.arguments | @sh) -o \(.file | @sh).o"' units/compile_commands.json | sh -e
	cc units/*/*.o -o prog
	./prog | cmp - src/expected.txt
}

@test "a source that is compiled twice gets two folders" {
	use_program cases/ifdef-alternatives
	slicer split src -o units
	[ -f units/sum/sum_narrow.c ]
	[ -f units/sum-2/sum_wide.c ]
}

@test "split leaves the source and a folder that is in use alone" {
	use_program cases/static-link
	before=$(fingerprint src)
	mkdir units && echo mine >units/notes
	run -1 slicer split src -o units
	[[ $output == *'not empty'* ]]
	run -1 slicer split src --build false -o other
	run -2 slicer split src
	[ "$(fingerprint src)" = "$before" ]
	[ "$(ls -A)" = $'src\nunits' ]
}

@test "a split build lays out the functions that are no longer inlined" {
	write_program <<-'C'
		static int step(int x) { return x * 3 + 1; }
		int main(int argc, char **argv) { for (int i = 0; i < 99; i++) argc = step(argc) & 0xff; return argc < 0; }
	C
	slicer instrument src
	slicer record -- ./prog
	slicer build --split source
	is_laid_out .slicer/optimized/prog 'step__slicer_[0-9a-f]+'
	cp .slicer/optimized/prog first
	rm -r .slicer/cache
	slicer build --split source
	cmp first .slicer/optimized/prog
	slicer build
	[ "$(nm .slicer/optimized/prog | grep -c step)" = 0 ]
}

@test "a static that only an OpenMP clause names is still shared" {
	write_program <<-'C'
		#include <stdio.h>
		static int width(void) { return 2; }
		static int join(int a, int b) { return a + b; }
		#pragma omp declare reduction(joined : int : omp_out = join(omp_out, omp_in))
		int main(void)
		{
			int sum = 0;
		#pragma omp parallel for num_threads(width()) reduction(joined : sum)
			for (int i = 0; i < 10; i++)
				sum += i;
			printf("%d\n", sum);
		}
	C
	split_and_compare -O2 -fopenmp
	[ -f units/main/width.c ]
}
