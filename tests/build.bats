#!/usr/bin/env bats
# The linked file follows the layout, and tools treat it like any other.
load checks

optimized=.slicer/optimized/prog

@test "executed functions span the fewest pages with GNU ld" {
	train_pages
	slicer build --page-size 4096
	spans_fewest_pages 4096
}

@test "executed functions span the fewest pages with lld" {
	train_pages --build 'make LDFLAGS=-fuse-ld=lld'
	slicer build --page-size 4096
	spans_fewest_pages 4096
}

@test "--page-size is followed and remembered" {
	train_pages
	slicer build --page-size 16K
	spans_fewest_pages 16384
	slicer mine --json | jq -e '.page_size == 16384'
	fails_with 2 'power of two' build --page-size 5000
}

@test "pads are local functions full of traps" {
	train_pages
	slicer build --page-size 4096
	pad=$(nm -S "$optimized" | awk '$3 == "t" && $4 ~ /^__slicer_pad_/ { print $4; exit }')
	[ -n "$pad" ]
	objdump --disassemble="$pad" --no-show-raw-insn "$optimized" | awk '/^ +[0-9a-f]+:/ { print $2 }' >code
	[[ $(sort -u code) =~ ^(int3|brk)$ ]]
}

@test "shared objects and plugins get layouts of their own" {
	use_program cases/shared-lib-plugin
	optimize src
	for file in libcore.so plugin.so; do
		is_laid_out ".slicer/optimized/$file" "$(sql "SELECT symbol FROM layout WHERE file = '$file' LIMIT 1")"
	done
}

@test "gdb finds the source lines of moved code" {
	train_pages
	slicer build
	for tree in plain optimized; do
		gdb -nx -batch -ex 'info line hot_3' -ex 'info line main' ".slicer/$tree/prog" |
			grep -o '^Line [0-9]* of "main.c"' >"$tree"
	done
	diff plain optimized
	[ "$(wc -l <optimized)" = 2 ]
}

@test "a stripped program runs, and backtrace() sees every frame" {
	train_pages
	slicer build
	strip -o stripped "$optimized"
	[ "$(./stripped rare)" = "$(.slicer/plain/prog rare)" ]
}

@test "no tracer is left in the optimized program" {
	train_pages
	slicer build
	nm "$optimized" >symbols
	run -1 grep -E ' slicer_' symbols
}

@test "a build after mining reports the layout that was mined" {
	train_pages
	[ "$(slicer mine --json | jq .files)" = "$(slicer build --json | jq -e .files)" ]
}

@test "building twice gives the same bytes" {
	train_pages
	slicer build
	cp "$optimized" first
	rm -r .slicer
	slicer build
	cmp first "$optimized"
}
