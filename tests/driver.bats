#!/usr/bin/env bats
# The user's build runs unchanged in a copy, and writes nowhere else.
# shellcheck disable=SC2016
load checks

@test "the source is never written" {
	use_program programs/pages
	before=$(fingerprint src)
	optimize src
	[ "$(fingerprint src)" = "$before" ]
}

@test "a makefile that holds the source's absolute path writes only to the copy" {
	use_program programs/pages
	printf 'all:\n\tcd %s && $(CC) -O2 -o %s/prog main.c\n' "$PWD/src" "$PWD/src" >src/Makefile
	before=$(fingerprint src)
	optimize src
	[ "$(fingerprint src)" = "$before" ]
}

@test "the state may lie inside the source, and is left out of the copies" {
	use_program programs/pages
	cd src
	optimize .
	[ "$(ls -A)" = "$(printf '%s\n' .slicer Makefile layout.db main.c | sort)" ]
	[ -z "$(find .slicer/{plain,traced,optimized} -name .slicer -o -name layout.db)" ]
}

@test "old objects in the source are not reused" {
	write_program <<<'int main(void) { return 1; }'
	make -C src
	echo 'int main(void) { return 0; }' >src/main.c
	touch -d yesterday src/main.c
	optimize src
	.slicer/plain/prog
	.slicer/optimized/prog
}

@test "make install puts nothing outside the copy" {
	use_program programs/pages
	mkdir prefix
	printf 'install: prog\n\t-cp prog %s\n' "$PWD/prefix" >>src/Makefile
	optimize src --build 'make install'
	[ -z "$(ls -A prefix)" ]
}

@test "a compiler named by its absolute path is reached" {
	use_program programs/pages
	optimize src --build "make CC=$(command -v gcc)"
}

@test "a compiler run with a cleared environment is reached" {
	use_program programs/pages
	optimize src --build 'env -i PATH=/usr/bin:/bin make'
}

@test "clang and lld make the same layout work" {
	write_program <<<'int main(void) { return 0; }'
	optimize src --build 'make CC=clang LDFLAGS=-fuse-ld=lld'
}

@test "diagnostics and dependency files are the compiler's own in every tree" {
	write_program -Wall -MMD <<-'C'
		#include "zero.h"
		int main(void) { int unused; return ZERO; }
	C
	echo '#define ZERO 0' >src/zero.h
	optimize src --build 'make 2>warnings'
	make -C src 2>warnings
	grep -q unused warnings
	for tree in plain traced optimized; do
		diff warnings ".slicer/$tree/warnings"
		diff src/main.d ".slicer/$tree/main.d"
	done
}

@test "a failed build shows the compiler's error and leaves no database" {
	write_program <<<'int main(void) { return missing; }'
	fails_with 1 'main.c:1:' instrument src
	[ ! -e layout.db ]
}

@test "a build that compiles nothing is an error" {
	mkdir src
	fails_with 1 'compiled no C file' instrument src --build true
}

@test "--keep-sources keeps the rewritten C, and only then" {
	instrument_program pages --keep-sources
	grep -rq 'slicer_' .slicer/sources
	slicer instrument src
	[ ! -e .slicer/sources ]
}

@test "parallel jobs and a static archive lose no function" {
	write_program <<<'int f1(void), f6(void); int main(void) { return f1() + f6() - 7; }'
	for n in {1..6}; do echo "int f$n(void) { return $n; }" >"src/f$n.c"; done
	printf 'prog: main.o all.a\n\t$(CC) -o $@ $^\nall.a: %s\n\tar rc $@ $^\n' "$(echo f{1..6}.o)" >src/Makefile
	slicer instrument src --build 'make -j8' --json | jq -e '.functions == 7'
	slicer record -- ./prog
	slicer build
	is_laid_out .slicer/optimized/prog f6
}

@test "paths may hold spaces and commas" {
	use_program programs/pages
	mkdir 'my work, new'
	mv src 'my work, new/my source'
	cd 'my work, new'
	optimize 'my source'
}

@test "an edit after training reaches the optimized build" {
	train_pages
	sed -i 's/"done"/"edited"/' src/main.c
	slicer build
	[ "$(.slicer/optimized/prog)" = edited ]
	is_laid_out .slicer/optimized/prog hot_0
}
