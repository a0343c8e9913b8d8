#!/usr/bin/env bats
# `slicer watch`, against a program that spins in a place of the test's choosing.
load checks

stop_server() { [[ -z ${server-} ]] || { kill "$server" && wait "$server"; } || true; }

teardown() {
	stop_server
	[[ -z ${public-} ]] || rm -rf "$public"
}

build_spinner() { cc -O2 -o prog "$ROOT/tests/programs/spinner/main.c"; }

# Arguments go to `slicer instrument`.
optimize_spinner() {
	use_program programs/spinner
	optimize src "$@"
}

# Replaces the server, if there is one, with a command.
serve() {
	stop_server
	rm -f ready
	"$@" 3>&- &
	server=$!
	eventually test -e ready
}

# sees FILTER: a jq filter holds for the result. On a crowded machine the server may miss a few bursts.
sees() {
	local seconds
	for seconds in 1 4 16; do
		slicer watch "$server" --duration "$seconds" --json | tee seen.json
		jq -e '.samples > 60 or .busy_cpus == 0 or .time.kernel > 0.9' seen.json && break
	done
	jq -e "$1" seen.json
}

drifts_to_novel='.drift.share > 0.9 and .drift.functions[0].name == "novel"'

# watch_and_then DURATION COMMAND...: runs a command once the test's `slicer watch` has begun to sample.
watch_and_then() {
	"$SLICER" watch "$server" --duration "$1" --json >seen.json 3>&- &
	local watcher=$!
	eventually grep -q nanosleep "/proc/$watcher/wchan"
	"${@:2}"
	wait "$watcher"
	cat seen.json
}

@test "time is divided between own code, libraries and the kernel" {
	build_spinner
	serve ./prog usual
	sees '.time.own > 0.7 and .resident_code_kib > 0 and .busy_cpus > 0 and .processes == 1'
	serve ./prog library
	sees '.time.libraries > 0.7 and any(.time.files[]; (.path | test("libc")) and (.own | not))'
	serve ./prog kernel
	sees '(.time == null or .time.kernel > 0.7) and .faults.minor > 1000'
}

@test "without a database there is no drift, and nothing is written" {
	build_spinner
	serve ./prog usual
	mkdir empty && cd empty
	run -0 slicer watch "$server" --duration 4
	[[ $output == *'% own code'*'unknown: there is no layout'* ]]
	[ -z "$(ls -A)" ]
}

@test "a module is own code, and drift if training never ran it" {
	optimize_spinner
	echo 'void spin(void) { for (volatile int i = 0; i < 99999; i++); }' | cc -shared -fPIC -xc - -o mod_spin.so
	serve .slicer/optimized/prog ./mod_spin.so
	sees '.time.own > 0.7 and .drift.functions[0].name == "spin"'
}

@test "drift is told at either grain, in the optimized and in the plain build" {
	for grain in function block; do
		mkdir "$BATS_TEST_TMPDIR/$grain" && cd "$BATS_TEST_TMPDIR/$grain"
		optimize_spinner --grain "$grain"
		for tree in optimized plain; do
			serve ".slicer/$tree/prog" usual
			sees '.drift.share < 0.1'
			serve ".slicer/$tree/prog" novel
			sees "$drifts_to_novel"
		done
	done
}

@test "a stripped and renamed program is judged by address, and named from the built one" {
	optimize_spinner --grain block
	strip -o installed .slicer/optimized/prog
	serve ./installed novel
	sees "$drifts_to_novel"
	rm -r .slicer
	sees '.drift.share > 0.9 and (.drift.functions[0].name | test("^(0x|novel)"))'
	serve ./installed usual
	sees '.drift.share < 0.1'
}

@test "a stripped program that was not linked with the layout has no drift" {
	optimize_spinner
	strip -o prog .slicer/plain/prog
	rm -r .slicer
	serve ./prog usual
	sees '.drift == null and (.why_no_drift | test("is stripped")) and .time.own > 0.7'
}

@test "another program's layout gives no drift" {
	write_small_program
	optimize src
	build_spinner
	mv prog other
	serve ./other usual
	sees '.drift == null and (.why_no_drift | test("another program"))'
}

@test "a program that was replaced on disk is read as it runs, and the project is left alone" {
	optimize_spinner
	cp .slicer/optimized/prog prog
	serve ./prog novel
	rm prog && cp /bin/true prog
	before=$(fingerprint .slicer && cksum layout.db)
	sees "$drifts_to_novel"' and .resident_code_kib > 0 and any(.time.files[]; .own and .replaced)'
	[ "$(fingerprint .slicer && cksum layout.db)" = "$before" ]
}

@test "threads and short-lived workers that start meanwhile are sampled" {
	optimize_spinner
	for mode in thread forks; do
		rm -f go
		serve .slicer/optimized/prog "$mode"
		watch_and_then 6 touch go
		jq -e "$drifts_to_novel" seen.json
	done
}

@test "an idle server has no samples, and is never woken" {
	optimize_spinner
	serve .slicer/optimized/prog idle
	eventually grep -q '^State:.S' "/proc/$server/status"
	before=$(grep ctxt_switches "/proc/$server/status")
	sees '.time == null and .drift == null and .samples == 0 and .resident_code_kib > 0'
	[ "$(grep ctxt_switches "/proc/$server/status")" = "$before" ]
}

@test "watching ends with the server" {
	build_spinner
	serve ./prog usual
	watch_and_then 1h kill "$server"
	jq -e '.ended and .seconds < 600' seen.json
}

@test "a file may give the id, and a wrong one is an error" {
	build_spinner
	serve ./prog idle
	printf '%s\n/var/lib/data\n' "$server" >server.pid
	slicer watch server.pid --duration 1 --json | jq -e '.processes == 1'
	fails_with 1 'there is no process 2147483647' watch 2147483647
	fails_with 1 'gives no process id' watch 0
	fails_with 1 'neither a process id nor a readable file' watch nginx
	fails_with 2 'usage' watch
}

@test "a user who may not sample the server is told what to allow" {
	need_root
	build_spinner
	serve ./prog idle
	public=$(mktemp -d)
	cp "$SLICER" "$public" && chmod -R a+rX "$public" && cd "$public"
	run -1 setpriv --reuid=65534 --regid=65534 --clear-groups ./slicer watch "$server"
	[[ $output == *'cannot sample'*perf_event_paranoid*CAP_PERFMON* ]]
}

@test "where perf events are forbidden, the message says what to allow" {
	build_spinner
	serve ./prog idle
	cc -DFORBIDDEN=SYS_perf_event_open -o forbid "$ROOT/tests/programs/forbid/main.c"
	run -1 ./forbid "$SLICER" watch "$server"
	[[ $output == *'with perf events'*perf_event_paranoid*perf_event_open* ]]
}

@test "an ordinary user can watch a server of their own" {
	need_root
	(($(</proc/sys/kernel/perf_event_paranoid) <= 2)) || skip 'this system denies perf events to users'
	public=$(mktemp -d)
	cp "$SLICER" "$public" && cd "$public" && build_spinner && chown -R 65534 .
	as_user=(setpriv --reuid=65534 --regid=65534 --clear-groups)
	serve "${as_user[@]}" ./prog usual
	"${as_user[@]}" ./slicer watch "$server" --duration 4 --json | jq -e '.time.own > 0.7'
}
