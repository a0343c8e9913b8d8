#!/usr/bin/env bats
# `slicer run --protect`. The job's first build waits at a gate, so that a test can look at it.
# shellcheck disable=SC2016
load checks

teardown() {
	local id
	for id in ${job-} ${quiet-} ${crowded-}; do
		{ kill "$id" && wait "$id"; } || true
	done
}

# Sets $job, and $build to the id of the build's shell. The server is an idle one, named by server.pid.
start_job() {
	write_small_program
	# A running build shares only its own copy with the test.
	cat >gate <<-SH
		echo \$\$ >build.pid
		until [ -e open ] || [ -e "$PWD/open" ]; do sleep 0.05; done
	SH
	printf '[build]\nsource = src\ncommand = . %s && make\n[train]\ncommand = ./prog\n[deploy]\nprogram = prog\n' \
		"$PWD/gate" >slicer.conf
	sleep 600 3>&- &
	quiet=$!
	echo "$quiet" >server.pid
	"$SLICER" run --protect server.pid --json >result.json 3>&- &
	job=$!
	# At the lowest priority, a crowded machine makes the job slow to start.
	eventually test -s .slicer/plain/build.pid || eventually test -s .slicer/plain/build.pid
	build=$(<.slicer/plain/build.pid)
}

finish_job() {
	touch open .slicer/plain/open
	wait "$job"
	cat result.json
	jq -e '.result != "failed"' result.json
}

# The server restarts as two processes that share one CPU, so that one of them always waits.
crowd_server() {
	local cpu
	cpu=$(awk '/^Cpus_allowed_list/ { print $2 + 0 }' /proc/self/status)
	taskset -c "$cpu" sh -c 'yes & a=$!; yes & trap "kill $a $!" TERM; wait' >/dev/null 3>&- &
	crowded=$!
	echo "$crowded" >server.pid
}

state_of() { awk '/^State:/ { print $2 }' "/proc/$1/status"; }

parent_of() { awk '/^PPid:/ { print $2 }' "/proc/$1/status"; }

is_stopped() { [ "$(state_of "$1")" = T ]; }

has_ended() { [[ ! -e /proc/$1 || $(state_of "$1") == Z ]]; }

@test "the job has the lowest priority, in its own sessions only" {
	before=$(cat /proc/self/autogroup || true)
	start_job
	[[ $(chrt -p "$build") == *SCHED_IDLE* ]]
	[ "$(ionice -p "$build")" = idle ]
	[ "$(<"/proc/$build/oom_score_adj")" = 1000 ]
	[ ! -e /proc/self/autogroup ] || eventually grep -q 'nice 19$' "/proc/$build/autogroup"
	[ "$(cat /proc/self/autogroup || true)" = "$before" ]
	[[ $(chrt -p "$quiet") == *SCHED_OTHER* ]]
}

@test "beside an idle server the job is never paused" {
	start_job
	finish_job
	jq -e '.paused_ms == 0' result.json
}

@test "a restarted server that suffers pauses the job, but not its supervisor" {
	start_job
	crowd_server
	eventually is_stopped "$build"
	run ! is_stopped "$(parent_of "$build")"
	run ! is_stopped "$crowded"
	kill "$crowded"
	finish_job
	jq -e '.paused_ms > 0' result.json
}

@test "a job that is killed during a pause leaves nothing behind" {
	start_job
	supervisor=$(parent_of "$build")
	stage=$(parent_of "$supervisor")
	crowd_server
	eventually is_stopped "$build"
	kill -KILL "$job"
	for id in "$stage" "$build" "$supervisor"; do
		eventually has_ended "$id"
	done
}

@test "a server that ends does not fail the job" {
	start_job
	kill "$quiet"
	rm server.pid
	finish_job
}

@test "a server that does not run is an error" {
	write_small_program
	printf '[build]\nsource = src\n[train]\ncommand = ./prog\n[deploy]\nprogram = prog\n' >slicer.conf
	run -1 slicer run --protect 2147483647
	[[ $output == *'there is no process 2147483647'* ]]
}
