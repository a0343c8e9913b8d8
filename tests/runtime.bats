#!/usr/bin/env bats
# Traces are complete however a program runs its workers, and bounded however long it runs.
load checks

counts_every_call() {
	instrument_program workers
	slicer record --json -- ./prog "$1" | jq -e '.events.lost == 0'
	[ "$(calls_of work)" = 20000 ]
}

@test "every call of a thread is counted" {
	counts_every_call threads
}

@test "every call of a forked worker that closes its descriptors is counted" {
	counts_every_call fork
}

@test "every call of a worker that drops privileges is counted" {
	need_root
	counts_every_call setuid
}

@test "every call after an exec with a cleared environment is counted" {
	counts_every_call exec
}

@test "every call after an exec as another user is counted" {
	need_root
	counts_every_call setuid,exec
}

@test "every call of a daemon is counted" {
	counts_every_call daemon
}

@test "every call of a killed worker is counted" {
	counts_every_call kill
}

@test "a traced program records nothing outside training" {
	instrument_program workers
	before=$(fingerprint .)
	.slicer/traced/prog threads
	[ "$(fingerprint .)" = "$before" ]
	slicer record -- ./prog alone
	[ "$(calls_of work)" = 5000 ]
}

@test "a long run is bounded by --events, and late calls count as much as early ones" {
	write_program <<-'C'
		#include <unistd.h>
		#define STEP(name) __attribute__((noipa)) void name(void) { __asm__ volatile(""); }
		#define REPEAT(step) for (int i = 0; i < 4000000; i++) { step(); if (i % 4000 == 0) usleep(500); }
		STEP(early) STEP(late) STEP(once)
		int main(void) { REPEAT(early) once(); REPEAT(late) return 0; }
	C
	slicer instrument src
	slicer record --events 1048576 --json -- ./prog | jq -e '.events | ., .kept <= 1048576 and .skipped > 0'
	early=$(calls_of early) late=$(calls_of late)
	echo "early $early, late $late"
	((early < 3 * late && late < 3 * early))
	[ "$(sql "SELECT in_serving FROM function_heat WHERE symbol = 'once'")" = 1 ]
}

@test "a collector that is late by more than the ring counts its losses, and keeps first hits" {
	write_program <<-'C'
		#include <signal.h>
		#include <stdlib.h>
		#define STEP(name) __attribute__((noipa)) void name(void) { __asm__ volatile(""); }
		STEP(often) STEP(once)
		int main(int argc, char **argv)
		{
			kill(atoi(argv[1]), SIGSTOP);
			for (int i = 0; i < 10000000; i++) often();
			once();
			return kill(atoi(argv[1]), SIGCONT);
		}
	C
	slicer instrument src
	# shellcheck disable=SC2016 # the inner shell expands these
	sh -c 'exec "$0" record --events 1073741824 --json -- ./prog $$' "$SLICER" >result.json
	jq -e '.events | .kept > 16000000 and .lost > 0 and .kept + .lost < 31000000' result.json
	[ "$(sql 'SELECT max(event_count) < 2 * 1048576 FROM burst')" = 1 ]
	[ "$(sql "SELECT in_serving FROM function_heat WHERE symbol = 'once'")" = 1 ]
}

@test "a program with the runtime of another release is refused" {
	instrument_program workers
	# The high bytes of ARENA_VERSION.
	LC_ALL=C sed -i 's/\x00\x6c\x53/\x7f\x6c\x53/g' .slicer/traced/prog
	fails_with 1 'another release' record -- ./prog alone
}
