#!/usr/bin/env bats
# The usual kinds of build work without an edit, and their outputs are really laid out.
# shellcheck disable=SC2016
load checks

# check_library BUILD PROGRAM FOLDER: takes programs/library through every step. Its files land in FOLDER.
check_library() {
	local before folder=.slicer/optimized/$3
	before=$(fingerprint src)
	slicer instrument src --build "$1" --json | jq -e '.unchanged == [] and .functions == 3'
	slicer record -- "$2"
	slicer build
	is_laid_out "$folder/prog" main
	is_laid_out "$folder/libcore.so" core_answer
	is_laid_out "$folder/libmodule.so" module_answer
	[ "$(fingerprint src)" = "$before" ]
}

@test "autotools with libtool, already built" {
	use_program programs/library
	(cd src && autoreconf -i && ./configure && make)
	check_library make ./prog .libs
}

@test "CMake with make, already built" {
	use_program programs/library
	cmake -S src -B src/out && make -C src/out
	check_library 'make -C out' out/prog out
}

@test "CMake with Ninja, configured by the build" {
	use_program programs/library
	check_library 'cmake -G Ninja -B out && ninja -C out' out/prog out
}

@test "Meson, already built" {
	use_program programs/library
	meson setup src/out src && ninja -C src/out
	check_library 'ninja -C out' out/prog out
}

@test "the source may be a build folder whose C files lie outside it" {
	cp -r "$ROOT/tests/programs/library" code
	cmake -G Ninja -S code -B src && ninja -C src
	check_library ninja ./prog .
}

@test "old outputs are remade even if their rules name no sources" {
	write_program <<<'int part(void); int main(void) { return part(); }'
	mkdir src/lib
	echo 'int part(void) { return 0; }' >src/lib/part.c
	printf 'libpart.a: part.o\n\tar rc $@ $^\n' >src/lib/Makefile
	printf 'prog: lib/libpart.a\n\t$(CC) -o $@ main.c -Llib -lpart\nlib/libpart.a:\n\t$(MAKE) -C lib\n' >src/Makefile
	make -C src
	optimize src
	is_laid_out .slicer/optimized/prog part
}

@test "old outputs are remade in a tree whose files date from 1970" {
	write_small_program
	make -C src
	touch -d @0 src/*
	optimize src
}

@test "compiled files that the build cannot make are kept" {
	write_program <<<'int vendor(void); int main(void) { return vendor(); }'
	echo 'int vendor(void) { return 0; }' >main.c
	cc -c main.c && ar rc src/libvendor.a main.o
	cc -o src/tool src/main.c main.o
	optimize src --build 'cc -o prog main.c libvendor.a'
	mv main.c src/vendor.c
	optimize src --build 'cc -o prog main.c vendor.c'
	.slicer/optimized/tool
}

@test "an old object that only a cleaning step would remake is refused" {
	write_small_program
	printf 'prog: stamp\n\t$(CC) -o $@ main.o\nstamp:\n\t$(CC) -c main.c && touch $@\n' >src/Makefile
	make -C src
	fails_with 1 "would reuse 'main.o'" instrument src
	optimize src --build 'rm stamp && make'
}

@test "ccache neither serves a build nor keeps its objects" {
	write_small_program
	export XDG_CACHE_HOME=$PWD/cache
	make -C src CC='ccache gcc'
	before=$(fingerprint cache)
	optimize src --build 'make CC="ccache gcc"'
	optimize src --build 'PATH=/usr/lib/ccache:$PATH CCACHE_NODISABLE=1 make'
	[ "$(fingerprint cache)" = "$before" ]
}

@test "response files are read, also nested ones and the linker's" {
	write_small_program
	echo '-O2 -c "main.c" @output' >src/compile
	echo '-o main.o' >src/output
	echo '-o prog main.o -Wl,@linker' >src/link
	echo '--gc-sections -x' >src/linker
	sed -i 's/^__attribute__((noinline))/static __attribute__((noipa))/' src/main.c
	optimize src --build 'cc @compile && cc @link'
	[ "$(tier_of work)" = serving ]
}

@test "-Werror finds nothing to object to" {
	write_small_program -Wall -Wpedantic -Wredundant-decls -Wnested-externs -Werror
	for compiler in gcc clang; do
		optimize src --build "make CC=$compiler LDFLAGS=-Wl,--fatal-warnings"
	done
}

@test "C++ and assembly pass through" {
	write_program <<<'int plus(void); extern int bare; int main(void) { return plus() - bare; }'
	echo 'extern "C" int plus() { try { throw 7; } catch (int n) { return n; } }' >src/plus.cc
	printf '.data\n.globl bare\nbare: .long SEVEN\n.section .note.GNU-stack,"",%%progbits\n' >src/bare.S
	optimize src --build 'cc -DSEVEN=7 -c main.c bare.S plus.cc && c++ -o prog main.o bare.o plus.o'
	.slicer/optimized/prog
}

@test "partial links keep their functions movable" {
	write_small_program
	optimize src --build 'cc -c main.c && ld -r -o one.o main.o && cc -r -o two.o one.o &&
		cc -nostdlib -no-pie -Xlinker -r -o three.o two.o && cc -o prog three.o'
	is_laid_out .slicer/optimized/prog work
}

@test "a helper program without libc builds and runs in every tree" {
	[ "$(uname -m)" = x86_64 ] || skip 'the helper makes an x86-64 system call'
	write_small_program
	echo 'void _start(void) { __asm__ volatile("syscall" : : "a"(60), "D"(0)); }' >src/bare.c
	optimize src --build 'cc -nostdlib -static -o bare bare.c && ./bare && cc -nostdlib -o bare bare.c &&
		cc -c bare.c && ld -o direct bare.o && ./direct && make'
	slicer record -- sh -c './bare && ./prog'
}

@test "a shared object linked without libc is still traced" {
	write_small_program -fPIC
	echo 'int work(int); int main(void) { return work(1); }' >src/user.c
	optimize src --build 'make main.o && cc -shared -nostdlib -o lib.so main.o && cc -o prog user.c ./lib.so'
	is_laid_out .slicer/optimized/lib.so work
}

@test "a file that Slicer cannot read is built unchanged, and named with its line" {
	write_program <<<'int odd(void); int main(void) { return odd(); }'
	printf 'int odd(void)\n{\n\t__if_exists(odd) { return 0; }\n}\n' >src/odd.c
	build='clang -fms-extensions -o prog main.c odd.c'
	slicer instrument src --build "$build" --json | jq -e '.unchanged[0] | test("odd.c:3: .")'
	slicer record -- ./prog
	slicer build
	.slicer/optimized/prog
}

@test "nesting past the limit leaves a file unchanged" {
	write_small_program
	{ echo 'void deep(void)' && printf '{%.0s' {1..5100} && printf '}%.0s' {1..5100}; } >>src/main.c
	slicer instrument src --json | jq -e '.unchanged[0] | test("main.c:5: .*nest")'
	.slicer/traced/prog
}

@test "a file of 250,000 lines is ordinary" {
	write_small_program
	seq 50000 | sed 's/.*/static inline int f&(int n)\n{\n\tn += &;\n\treturn n;\n}/' >>src/main.c
	optimize src
}
