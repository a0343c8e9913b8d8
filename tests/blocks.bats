#!/usr/bin/env bats
# Block grain: what is cut, what is not, and what the cut program keeps.
load common

# A loop with a path that training never takes. It prints a sum, which differs with an argument.
write_branchy_program() {
	write_program "$@" <<-'C'
		#include <stdio.h>
		#include <stdlib.h>
		__attribute__((noinline)) int step(int x, int rare)
		{
			if (rare && x % 3 == 0)
				return printf("%d\n", x) + atoi("4");
			return x % 7 ? x + (int)strtol("2", NULL, 8 + x % 2) : -x;
		}
		int main(int argc, char **argv)
		{
			int sum = 0;
			for (int i = 0; i < 1000; i++)
				sum += step(i, argc > 1);
			printf("%d\n", sum);
		}
	C
}

optimize() {
	slicer instrument src --grain block "$@"
	slicer record -- ./prog
	slicer build --json >result.json
	jq -e '.unchanged == []' result.json
	cmp <(.slicer/plain/prog rare) <(.slicer/optimized/prog rare)
}

code_of() { objdump -d --no-show-raw-insn .slicer/optimized/prog | sed -n "/^[0-9a-f]* <$1>:/,/^$/p"; }

@test "code that never ran leaves the serving pages, and calls are counted" {
	write_branchy_program
	optimize
	[ "$(tier_of step)" = serving ]
	[ "$(tier_of step.slice.rest)" = likely ]
	[ "$(calls_of step)" = 1000 ]
	jq -e '.files[0].whole_share == 0' result.json
}

@test "executed library calls go through the GOT, and others stay lazy" {
	write_branchy_program
	optimize
	code_of 'step[.a-z0-9]*' | grep -q 'call  *\*.*strtol'
	code_of step.slice.rest | grep -q 'call.*printf@plt'
}

@test "a helper from libgcc is placed with its hot caller" {
	write_program <<-'C'
		#include <stdio.h>
		int main(int argc, char **argv) { int n = 0; for (long i = 0; i < 999; i++) n += __builtin_popcountl(i * argc); printf("%d\n", n); }
	C
	optimize
	[ "$(tier_of __popcountdi2)" = serving ]
	is_laid_out .slicer/optimized/prog __popcountdi2
}

@test "a call that may find no definition at load time stays lazy" {
	write_program <<-'C'
		#include <dlfcn.h>
		int main(void)
		{
			void *user = dlopen("./user.so", RTLD_LAZY);
			return !user || !dlopen("./later.so", RTLD_LAZY | RTLD_GLOBAL) || ((int (*)(void))dlsym(user, "use"))() != 8;
		}
	C
	echo 'int later(void); int use(void) { return later() + 1; }' >src/user.c
	echo 'int later(void) { return 7; }' >src/later.c
	optimize --build 'make && cc -O2 -shared -fPIC user.c -o user.so && cc -O2 -shared -fPIC later.c -o later.so'
	(cd .slicer/optimized && ./prog)
	is_laid_out .slicer/optimized/user.so use
}

@test "hardening is kept: retpolines, traps after returns, RELRO and the stack" {
	write_branchy_program -mindirect-branch=thunk -mharden-sls=all -fstack-protector-all -Wl,-z,relro,-z,now
	optimize
	[ "$(code_of 'step[.a-z0-9]*' | grep -c 'call  *\*')" = 0 ]
	[ "$(code_of 'step[.a-z0-9]*' | grep -A1 -w ret | grep -c int3)" = "$(code_of 'step[.a-z0-9]*' | grep -cw ret)" ]
	for tree in plain optimized; do
		readelf -lndW ".slicer/$tree/prog" | grep -Eo 'GNU_RELRO|BIND_NOW|GNU_STACK.* RW |x86 feature: .*' >"$tree.marks"
	done
	cmp plain.marks optimized.marks
}

@test "a function that cannot be cut moves whole, and its share is given" {
	use_program cases/computed-goto
	slicer instrument src --grain block
	slicer record -- ./prog train
	run -0 slicer mine
	[[ $output =~ [1-9][0-9]\.[0-9]%\ of\ its\ execution ]]
	[ "$(sql "SELECT count(*) FROM layout WHERE symbol LIKE 'by_offset%'")" = 1 ]
	[ "$(sql "SELECT count(*) FROM layout WHERE symbol LIKE 'by_address%'")" -gt 1 ]
}

@test "tracers keep the flags, the registers and the red zone" {
	write_program <<-'C'
		#include <stdio.h>
		/* One comparison feeds two branches, and a leaf keeps its array below the stack pointer. */
		__attribute__((noinline)) static long order(long a, long b, double weight)
		{
			volatile long kept[12];
			for (int i = 0; i < 12; i++)
				kept[i] = a + i;
			if (weight == 0.5)
				return kept[3];
			switch (a) { case 1: return kept[1]; case 50: return kept[5]; case 900: return kept[9]; case 7000: return 3; }
			return kept[11] * b + (long)weight;
		}
		int main(void)
		{
			long sum = 0;
			for (long i = 0; i < 8000; i++)
				sum += order(i, sum & 15, i % 4 * 0.25);
			printf("%ld\n", sum);
		}
	C
	optimize
	objdump -d .slicer/traced/prog | grep -q pushf
	slicer record -- sh -c "./prog >'$PWD/traced.txt'"
	.slicer/plain/prog | cmp - traced.txt
}

@test "a block that has no tracer of its own is counted each time it runs" {
	write_program <<-'C'
		#define STEP(name) __attribute__((noipa)) int name(void) { __asm__ volatile(""); return 0; }
		STEP(a) STEP(b) STEP(c)
		__attribute__((noipa)) int pick(int x) { return x & 1 ? a() : x & 2 ? b() : c(); }
		int main(void) { for (int i = 0; i < 1000; i++) pick(i); }
	C
	slicer instrument src --grain block
	slicer record -- ./prog
	[ "$(objdump -d .slicer/traced/prog | sed -n '/<pick>:/,/^$/p' | grep -c cmpb)" = 3 ]
	[ "$(sql "SELECT count FROM hit JOIN function ON function.id = function WHERE symbol = 'pick' ORDER BY 1" |
		xargs)" = '250 250 500 500 1000' ]
}

@test "a signal handler can unwind from any instruction" {
	write_program -D_GNU_SOURCE <<-'C'
		#include <execinfo.h>
		#include <signal.h>
		#include <stdio.h>
		static volatile int sink, stops, shallowest = 99, is_stepping;
		/* With the trap flag set in the saved registers, every instruction raises the signal again. */
		static void on_trap(int number, siginfo_t *info, void *context)
		{
			greg_t *flags = &((ucontext_t *)context)->uc_mcontext.gregs[REG_EFL];
			void *frames[32];
			int depth = backtrace(frames, 32);
			*flags = is_stepping ? *flags | 256 : *flags & ~256;
			shallowest = depth < shallowest ? depth : shallowest;
			stops++;
		}
		__attribute__((noinline)) int leaf(int x) { volatile int a[40]; sink = x; a[x % 40] = x; return x % 5 ? a[x % 40] : x * x; }
		__attribute__((noinline)) int work(int n, int rare) { int s = 0; for (int i = 0; i < n; i++) s += rare && i % 2 ? leaf(s & 63) * leaf(i) : i % 9 ? i : leaf(i); return s; }
		int main(int argc, char **argv)
		{
			void *first[1];
			backtrace(first, 1);
			sigaction(SIGTRAP, &(struct sigaction){.sa_sigaction = on_trap, .sa_flags = SA_SIGINFO}, NULL);
			is_stepping = argc > 1;
			raise(SIGTRAP);
			int sum = work(200, argc > 1);
			int seen = shallowest, many = stops > 1000;
			is_stepping = 0;
			printf("%d %d %d\n", sum, seen, many);
		}
	C
	optimize
	[[ $(.slicer/optimized/prog rare) == *' 1' ]]
}

@test "the same inputs give the same bytes, and another layout another build id" {
	write_branchy_program -Wl,--build-id
	optimize
	cp .slicer/optimized/prog first
	rm -r .slicer/cache
	slicer build
	cmp first .slicer/optimized/prog
	slicer record -- ./prog rare
	slicer build
	[ "$(readelf -n first .slicer/{plain,optimized}/prog | grep 'Build ID' | sort -u | wc -l)" = 3 ]
}

@test "strip and a separate debug file work" {
	write_branchy_program
	optimize
	objcopy --only-keep-debug .slicer/optimized/prog prog.debug
	strip -o prog .slicer/optimized/prog
	objcopy --add-gnu-debuglink=prog.debug prog
	run -0 gdb -nx -batch -ex "break *'step.slice.rest'" -ex run -ex backtrace --args ./prog rare
	[[ $output == *'#0 '*'step ('*'main.c:'*'#1 '*'main ('* ]]
}

@test "a function that has changed since training is cut by its old profile" {
	write_branchy_program
	optimize
	sed -i 's/return x % 7 ?/if (x == 5000) abort();\n&/' src/main.c
	slicer build
	[ "$(tier_of step)" = serving ]
	[ "$(tier_of step.slice.rest)" = likely ]
	(($(sql "SELECT count(*) FROM layout WHERE symbol LIKE 'step.slice.%' AND tier = 'serving'") > 0))
	cmp <(.slicer/plain/prog rare) <(.slicer/optimized/prog rare)
}

@test "no call site names a cut function, even one that gcc has split itself" {
	for version in 4 5; do
		write_program "-gdwarf-$version" <<-'C'
			#include <stdlib.h>
			__attribute__((noipa)) int work(int n) { if (n > 5) abort(); return n > 1 ? rand() : 0; }
			int main(int argc, char **argv) { return work(argc) + work(argc); }
		C
		optimize
		nm .slicer/optimized/prog | grep -q ' work.cold$'
		readelf --debug-dump=info .slicer/optimized/prog >info
		entry=$(awk -F '[<>]' '/DW_TAG/ { entry = $4 } /DW_AT_name.*: work$/ { print entry }' info)
		grep -A 12 "<$entry>:" info | grep -q DW_AT_ranges
		run -1 grep -E "DW_AT_(call|abstract)_origin *: <0x$entry>" info
	done
}

@test "Intel syntax and code without unwind tables are cut too" {
	write_branchy_program -masm=intel -g0 -fno-asynchronous-unwind-tables
	optimize
	[ "$(tier_of step.slice.rest)" = likely ]
}

@test "another architecture is refused, with the way out" {
	write_branchy_program
	run -1 slicer instrument src --grain block --build 'make CC=aarch64-linux-gnu-gcc'
	[[ $output == *'x86-64 alone'*'use --grain function'* ]]
}

@test "inline assembly that visits another section keeps its own numbered labels" {
	write_program <<-'C'
		#include <stdio.h>
		#define TEXT(text) ({ const char *p; asm(".pushsection .rodata\n1: .asciz \"" text "\"\n.popsection\nlea 1b(%%rip),%0" : "=r"(p)); p; })
		int main(void) { puts(TEXT("one")); puts(TEXT("two")); }
	C
	optimize
}

@test "code after a subsection stays in its own function" {
	write_program -g0 <<-'C'
		#include <stdio.h>
		__attribute__((noinline)) int before(int x) { return x % 7 ? x : putchar('a'); }
		__attribute__((noinline)) int aside(int x)
		{
			asm("test $1,%0; jnz 1f\n.subsection 1\n1: inc %0; jmp 2f\n.previous\n2:" : "+r"(x));
			return before(x) * 3;
		}
		__attribute__((noinline)) int bare(int x) { asm(".subsection 1\nud2\n.previous"); return aside(x) + 1; }
		int main(int argc, char **argv) { printf("%d\n", bare(argc)); }
	C
	optimize
	[ "$(tier_of before.slice.rest)" = likely ]
}

@test "Intel syntax in inline assembly leaves the rest of the file as it is" {
	write_program <<-'C'
		#include <stdio.h>
		int main(int argc, char **argv)
		{
			asm(".intel_syntax noprefix\nadd eax,5\n.att_syntax" : "+a"(argc));
			printf("%d\n", argc);
		}
	C
	optimize
	[ "$(calls_of main)" = 1 ]
}

@test "the place where longjmp lands keeps its endbr64" {
	write_program -fcf-protection <<-'C'
		#include <setjmp.h>
		#include <stdio.h>
		static jmp_buf place;
		__attribute__((noinline)) void leave(int n) { longjmp(place, n); }
		int main(int argc, char **argv)
		{
			static int turns;
			setjmp(place);
			if (++turns < 1000)
				leave(argc);
			printf("%d\n", turns);
		}
	C
	optimize
	code_of 'main[.a-z0-9]*' | grep -A1 'call.*setjmp' | grep -q endbr64
}

@test "a function that the linker must retain is cut" {
	write_branchy_program -Wl,--gc-sections
	sed -i 's/noinline/noinline, used, retain/' src/main.c
	optimize
	is_laid_out .slicer/optimized/prog step
	[ "$(sql "SELECT size_bytes > 0 FROM layout WHERE symbol = 'step'")" = 1 ]
	readelf -SW .slicer/optimized/main.o | grep ' AXR ' | grep -v 'PROGBITS  *[0-9a-f]* [0-9a-f]* 000000 '
}

@test "a library's ifunc is still resolved after its constructors" {
	write_program <<-'C'
		#include <stdio.h>
		int chosen(void);
		int main(void) { printf("%d\n", chosen()); }
	C
	cat >src/lib.c <<-'C'
		static int is_ready;
		__attribute__((constructor)) static void prepare(void) { is_ready = 1; }
		static int early(void) { return 1; }
		static int late(void) { return 2; }
		static void *choose(void) { return is_ready ? late : early; }
		int chosen(void) __attribute__((ifunc("choose")));
	C
	optimize --build "cc -O2 -shared -fPIC lib.c -o libchosen.so && cc -O2 main.c -L. -lchosen -Wl,-z,lazy,-rpath,'\$ORIGIN' -o prog"
	[ "$(.slicer/optimized/prog)" = 2 ]
}
