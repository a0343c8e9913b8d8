#!/usr/bin/env bats
# Block grain under a debugger: both builds are stepped through code that training saw and code that it
# did not, and must look the same at every instruction that they share.
load common

# Writes NAME.stops: for each instruction under walk(), its address, the instruction, the stack and the locals.
record_stops() {
	cat >script.gdb <<-'GDB'
		set width 0
		set print address off
		set print entry-values no
		break *walk
		run
		set $top = $sp
		set $base = (long)&walk - $walk_offset
		while $sp <= $top
			printf "stop %lx ", (long)$pc - $base
			x/i $pc
			backtrace
			info locals
			stepi
		end
	GDB
	cp ".slicer/$1/prog" prog
	gdb -nx -batch -ex "set \$walk_offset = 0x$(nm prog | sed -n 's/ [Tt] walk$//p')" -x script.gdb ./prog >"$1.stops" 2>&1
}

# Cutting adds and removes only jumps and padding, and turns branches round.
shared_stops() {
	awk '/^stop / { is_shared = $0 !~ /:\t(jmp|(data16 |cs )*nop|xchg +%ax,%ax)/; if (is_shared) print "stop", $2; next }
		is_shared && /^(#|[a-z_]+ = )/' "$1.stops"
}

# A large number is an address, or what one left in a variable that has no value yet. gcc splits classify(), so gdb
# finds the frame of its tail call in the optimized build alone.
describe_stops() {
	shared_stops "$1" | sed -E '/^#[1-9] +classify .*:32$/d; s/^#[0-9]+ +/#/; s/^stop .*/stop/; s/0x[0-9a-f]+|-?[0-9]{5,}/ADDRESS/g'
	shared_stops "$1" | sed -n 's/^stop //p' | addr2line -fi -e ".slicer/$1/prog"
}

count_lost_stacks() { echo $(($(grep -c '^stop' "$1.stops") - $(grep -Ec '^#[0-9]+ +main ' "$1.stops"))); }

check_debugging() {
	use_program programs/steps
	slicer instrument src --grain block --build "make CC=$1 CFLAGS='$2 -fPIE -pie -Wno-unused-command-line-argument'"
	slicer record -- ./prog train
	slicer build --json | jq -e '.unchanged == [] and .files[0].whole_share == 0'
	record_stops plain
	record_stops optimized
	grep -q '<[a-z_.0-9]*\.slice\.' <(objdump -d .slicer/optimized/prog)
	[ "$(shared_stops plain | grep -c '^stop')" -gt 300 ]
	diff <(describe_stops plain) <(describe_stops optimized)
	# The new jumps unwind too. gcc's own information has gaps at -O0, where it realigns a stack.
	[ "$(count_lost_stacks optimized)" = "$(count_lost_stacks plain)" ]
	readelf --debug-dump=info,Ranges,loc,aranges,frames .slicer/optimized/prog >/dev/null 2>complaints
	run -1 grep Error complaints
}

@test "gcc -O2, DWARF 5" { check_debugging gcc '-O2 -g'; }

@test "gcc -O2, DWARF 4, with control-flow protection" { check_debugging gcc '-O2 -gdwarf-4 -fcf-protection'; }

@test "gcc -O0" { check_debugging gcc '-O0 -g3'; }

@test "gcc with LTO" { check_debugging gcc '-O2 -g -flto'; }

@test "clang -O2, DWARF 5" { check_debugging clang '-O2 -gdwarf-5 -gdwarf-aranges'; }

@test "clang -O2, DWARF 4" { check_debugging clang '-O2 -gdwarf-4'; }
