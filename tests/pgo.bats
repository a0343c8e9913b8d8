#!/usr/bin/env bats
# --pgo: the compiler's own profile, and the layout of the code that it gives.
load weekly

# Each worker calls its function 1,000 times, and ends in a way that writes no profile of its own.
write_workers() {
	write_program -Wall -Werror <<-'C'
		#include <signal.h>
		#include <stdio.h>
		#include <sys/wait.h>
		#include <unistd.h>
		static volatile int sink;
		#define WORK(name) __attribute__((noinline)) static void name(int i) { sink += i * __LINE__; }
		#define WORKER(name, before, after) if (!fork()) { before; for (int i = 0; i < 1000; i++) name(i); after; } wait(NULL);
		WORK(in_killed)
		WORK(in_unprivileged)
		WORK(in_replaced)
		WORK(in_nobody)
		int main(int argc, char **argv)
		{
			WORKER(in_killed, , raise(SIGKILL))
			WORKER(in_unprivileged, sink = setuid(65534), _exit(0))
			WORKER(in_replaced, , execlp("true", "true", NULL))
			if (argc > 1)
				in_nobody(1);
			puts("done");
		}
	C
}

@test "forked, killed and unprivileged workers count with gcc, each once" {
	write_workers
	slicer instrument src --pgo
	slicer record -- ./prog
	run -0 gcov-dump -l .slicer/records/profiling/profile/*.gcda
	[ "$(grep -Ec ' 0: 1000 $' <<<"$output")" = 3 ]
	[[ $output == *'sum_max=1000'* ]]
	slicer build --json | jq -e '.unchanged == []'
	[ "$(.slicer/optimized/prog)" = 'done' ]
	is_laid_out .slicer/optimized/prog in_killed
	run -1 cmp -s .slicer/{plain,guided}/main.o
	run -1 grep -q gcov .slicer/optimized/prog
}

@test "forked, killed and unprivileged workers count with clang, each once" {
	write_workers
	slicer instrument src --pgo --build 'make CC=clang' --grain block
	slicer record -- ./prog
	llvm-profdata show --all-functions --counts .slicer/cache/*.profdata >shown
	[ "$(grep -c 'Block counts: \[1000\]' shown)" = 3 ]
	slicer build --json | jq -e '.unchanged == []'
	[ "$(.slicer/optimized/prog)" = 'done' ]
	is_laid_out .slicer/optimized/prog in_killed
}

@test "a profile that no longer fits breaks no build" {
	for compiler in gcc clang; do
		write_workers
		optimize src --pgo --build "make CC=$compiler" --grain block
		sed -i 's/puts("done");/for (int i = 0; i < argc; i++) if (sink != 7) &/; s/^WORK(in_killed)/\n&/' src/main.c
		slicer build --json | jq -e '.unchanged == []'
		[ "$(.slicer/optimized/prog)" = 'done' ]
	done
}

@test "hard programs behave alike with PGO, and with LTO added" {
	for name in "$ROOT"/tests/cases/*/; do
		name=$(basename "$name")
		[[ ${PGO_CASES:-lto-build shared-lib-plugin one-command-build} == *"$name"* || ${PGO_CASES-} == all ]] || continue
		for options in '--grain block' '--lto' '--lto --grain block'; do
			echo "case $name $options"
			rm -rf src layout.db .slicer
			use_program "cases/$name"
			# shellcheck disable=SC2086
			slicer instrument src --pgo $options
			slicer record -- ./prog train
			slicer build
			(cd .slicer/optimized && ./prog) | cmp - src/expected.txt
			readelf -SW .slicer/optimized/prog | grep -q ' \.text\.slicer '
		done
	done
}

@test "with LTO, code is generated once for the three trees that use the profile" {
	write_small_program
	optimize src --pgo --lto --grain block
	[ "$(find .slicer/cache -name '*.partition' | wc -l)" = 1 ]
}

@test "a build that fails with LTO goes without" {
	write_small_program
	sed -i 's/^\t.*/&\n\t! grep -q gnu.lto_ main.o/' src/Makefile
	slicer instrument src --pgo --lto
	slicer record -- ./prog 2>&1 | grep 'fails with LTO'
	slicer build
	is_laid_out .slicer/optimized/prog main
}

@test "the weekly job trains the profile, and is then quiet" {
	write_scattered_program <<<'puts("answer");'
	configure_weekly '[build]' 'pgo = yes'
	ends_as deployed --deploy
	[ -e .slicer/guided/prog ]
	ends_as unchanged --deploy
	sed -i 's/"answer/&!/' src/main.c
	ends_as deployed --deploy
	[ "$(live/prog)" = 'answer!' ]
}
