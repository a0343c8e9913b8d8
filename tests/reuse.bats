#!/usr/bin/env bats
# The traced and optimized trees take over the plain one's work, but never a result that is out of date.
# shellcheck disable=SC2016
load checks

# Writes a program that exits with VALUE, from value.h. Arguments are added to CFLAGS.
write_value_program() {
	write_program "$@" <<-'C'
		#include "value.h"
		int main(void) { return VALUE; }
	C
}

# Makes $counted a build command that notes each run of gcc's compiler proper in $runs, by its first
# argument: -E for preprocessing, -fpreprocessed for rewritten C, and -quiet for the source.
count_compiler_runs() {
	# What a build writes to a temporary folder vanishes with it.
	runs=$(mktemp -p /dev/shm)
	cat >note <<-SH
		#!/bin/sh
		case "\$*" in */dev/null* | *SLICER_CHANNEL* | *-lang-asm*) ;; "\${1%/cc1}/cc1 "*) echo "\$2" >>$runs ;; esac
		exec "\$@"
	SH
	chmod +x note
	counted="make CC='gcc -wrapper $PWD/note'"
}

teardown() { rm -f "${runs:-}"; }

need_mounts() { unshare -rm true || skip 'without a mount, the trees share nothing'; }

# rebuilt_exits_with STATUS COMMAND: builds again with $STEP set to COMMAND, which the build runs first.
rebuilt_exits_with() {
	optimize src --build 'eval "${STEP:-}" && make'
	STEP=$2 slicer build
	run "-$1" .slicer/optimized/prog
}

@test "at block grain, a file is preprocessed and compiled once for all trees" {
	need_mounts
	write_small_program -MMD
	count_compiler_runs
	optimize src --build "$counted" --grain block
	slicer record -- ./prog
	slicer build
	[ "$(paste -sd' ' "$runs")" = '-E -quiet' ]
}

@test "at function grain, only the rewritten C is compiled besides" {
	need_mounts
	write_small_program
	count_compiler_runs
	optimize src --build "$counted"
	[ "$(uniq "$runs" | paste -sd' ')" = '-E -quiet -fpreprocessed' ]
}

@test "instrumenting an unchanged file again compiles nothing" {
	write_small_program
	count_compiler_runs
	slicer instrument src --build "$counted"
	touch -d yesterday .slicer/cache/*
	: >"$runs"
	slicer instrument src --build "$counted"
	[ "$(uniq "$runs")" = -E ]
}

@test "the cache keeps the cut objects of the last build alone" {
	write_small_program
	optimize src --grain block
	old=(.slicer/cache/*.cut)
	touch -c -d yesterday "${old[@]}"
	slicer record -- ./prog
	slicer build
	new=(.slicer/cache/*.cut)
	[ "${#new[@]}" = 1 ]
	[ "${new[0]}" != "${old[0]}" ]
}

@test "a header that comes out differently is seen, though its size and time are the same" {
	write_value_program
	echo '#define VALUE 0' >src/value.h
	touch -d 2020-01-01 src/value.h
	rebuilt_exits_with 7 'echo "#define VALUE 7" >value.h && touch -d 2020-01-01 value.h'
}

@test "a new header that hides another is seen" {
	write_value_program -Iearly -Ilate
	mkdir -p src/late/deep
	echo '#include <deep/inner.h>' >src/late/value.h
	echo '#define VALUE 0' >src/late/deep/inner.h
	rebuilt_exits_with 7 'mkdir -p early/deep && echo "#define VALUE 7" >early/deep/inner.h'
	STEP='echo "#define VALUE 8" >value.h' slicer build
	run -8 .slicer/optimized/prog
}

@test "a new header that is only asked for is seen" {
	write_value_program
	printf '#if __has_include("extra.h")\n#define VALUE 7\n#else\n#define VALUE 0\n#endif\n' >src/value.h
	rebuilt_exits_with 7 'touch extra.h'
}

@test "a header that line markers leave out is seen" {
	for options in '-P -include' -imacros; do
		write_program "$options" value.h <<<'int main(void) { return VALUE; }'
		echo '#define VALUE 0' >src/value.h
		rebuilt_exits_with 7 'echo "#define VALUE 7" >value.h'
	done
}

@test "a search path from the environment is seen" {
	write_value_program
	mkdir src/old src/new
	echo '#define VALUE 0' >src/old/value.h
	echo '#define VALUE 7' >src/new/value.h
	CPATH=old rebuilt_exits_with 7 'CPATH=new'
}

@test "objects are made ahead of a build that is busy elsewhere, and the plain tree stays as it is" {
	need_mounts
	write_small_program -MMD
	count_compiler_runs
	# The traced build goes on only once its object is in the cache.
	await='for n in $(seq 600); do ls "${LD_PRELOAD%/*}"/state/cache/*.traced && break; sleep 0.1; done'
	slicer instrument src --build "if [ -s '$runs' ]; then $await; echo make >>'$runs'; fi; $counted"
	[ "$(paste -sd' ' "$runs")" = '-E -quiet -fpreprocessed make' ]
	[ -z "$(find .slicer/plain -newer .slicer/records/plain/stamp)" ]
	slicer record -- ./prog
	[ "$(calls_of work)" = 1 ]
}
