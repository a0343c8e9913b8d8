#!/usr/bin/env bats
# Each compiler, linker and kind of output gets its layout, and keeps what the user's options asked for.
load checks

optimized=.slicer/optimized/prog

address_of() { nm "$optimized" | awk -v name="$1" '$3 == name { print "0x" $1 }'; }

# Arguments are make's. gold has no section of Slicer's, so the check is by address.
check_make() {
	slicer instrument src --build "make $*" --json | jq -e '.unchanged == []'
	slicer record -- ./prog
	slicer build
	"$optimized"
	offset=$(($(address_of work) - $(address_of __slicer_pad_0)))
	((offset >= 0 && offset < 256))
	[ "$(tier_of work)" = serving ]
}

# check_linker NAME: every kind of executable.
check_linker() {
	write_small_program
	for kind in -pie -no-pie -static "${@:2}"; do
		echo "$kind"
		rm -f layout.db
		check_make "LDFLAGS='-fuse-ld=$1 $kind -Wl,--gc-sections'"
	done
}

@test "GNU ld lays out every kind of executable" { check_linker bfd -static-pie; }

@test "lld lays out every kind of executable" { check_linker lld -static-pie; }

@test "gold lays out every kind of executable" { check_linker gold; }

@test "gold and lld lay out shared objects" {
	use_program programs/library
	for linker in gold lld; do
		cc="cc -fPIC -fuse-ld=$linker"
		slicer instrument src --build "$cc -shared -o core.so core.c && $cc -shared -o module.so module.c &&
			$cc -DMODULE='\"./module.so\"' -o prog main.c ./core.so"
		slicer record -- ./prog
		slicer build
		(cd .slicer/optimized && ./prog)
		nm -n .slicer/optimized/module.so | grep -A1 ' __slicer_pad_0$' | grep -q module_answer
	done
}

@test "mold is refused before any training, with a linker that can" {
	write_small_program
	fails_with 1 '-fuse-ld=bfd' instrument src --build 'make LDFLAGS=-fuse-ld=mold'
}

@test "identical functions may be folded" {
	write_program <<-'C'
		#define TWIN(name) __attribute__((noipa)) int name(int n) { return n * 5 - 5; }
		TWIN(idle) TWIN(work) TWIN(twin) TWIN(triplet) TWIN(fourth) TWIN(fifth)
		int main(int n, char **argv) { return n > 1 ? idle(n) : work(n) + twin(n) + triplet(n) + fourth(n) + fifth(n); }
	C
	for linker in lld gold; do
		check_make "LDFLAGS='-fuse-ld=$linker -Wl,--icf=all'"
		[ "$(address_of work)" = "$(address_of twin)" ]
	done
}

@test "-s strips a program that is laid out" {
	write_small_program
	slicer instrument src --build 'make LDFLAGS=-s'
	slicer record -- ./prog
	slicer build
	readelf -SW "$optimized" >sections
	grep -q '\.text\.slicer' sections
	run -1 grep symtab sections
}

@test "a build's own linker script is kept" {
	write_small_program
	ld -pie --verbose | sed '1,/^====/d; /^====/,$d; s/^SECTIONS/own_symbol = 7;\n&/' >src/own.ld
	for linker in bfd lld; do
		check_make "LDFLAGS='-fuse-ld=$linker -Wl,-z,norelro -T own.ld'"
		nm "$optimized" | grep -q own_symbol
	done
}

@test "-gsplit-dwarf still leads a debugger to the variables" {
	write_small_program -gsplit-dwarf
	for compiler in gcc clang; do
		check_make CC=$compiler
		readelf --debug-dump=info,no-follow-links "$optimized" | grep -q 'dwo_name.*main\.dwo'
		readelf --debug-dump=info .slicer/optimized/main.dwo | grep -q argc
	done
	optimize src --build 'cc -g -gsplit-dwarf -o prog main.c'
	[ "$(cd .slicer/optimized && echo prog*)" = 'prog prog-main.dwo' ]
}

@test "-fcf-protection is kept" {
	[ "$(uname -m)" = x86_64 ] || skip 'the option is for x86'
	write_small_program -fcf-protection -fPIC
	echo 'int work(int); int main(void) { return work(1); }' >src/user.c
	# Debian's start files lack the property, and would take it from any output.
	slicer instrument src --build 'make main.o && cc -shared -nostartfiles -o lib.so main.o && cc -o prog user.c ./lib.so'
	slicer record -- ./prog
	slicer build
	is_laid_out .slicer/optimized/lib.so work
	readelf -n .slicer/optimized/lib.so | grep -q 'IBT, SHSTK'
}

@test "AArch64 programs are trained and laid out with 4, 16 and 64 KiB pages" {
	export QEMU_LD_PREFIX=/usr/aarch64-linux-gnu
	instrument_program pages --build 'make CC=aarch64-linux-gnu-gcc'
	for page in 4096 16384 65536; do
		slicer record -- qemu-aarch64 -p $page ./prog
		slicer build --page-size $page
		[ "$(qemu-aarch64 -p $page "$optimized")" = 'done' ]
		spans_fewest_pages $page
	done
}
