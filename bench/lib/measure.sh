# shellcheck shell=bash disable=SC2154 # workspace.sh describes the shared variables
# Builds a variant and measures it on the held-out traffic. Its folder then holds `figures` and `kernel`, a name
# and a number a line, and `responses`.

measure_variant() {
	variant_build "$1"
	if [[ figures -nt program ]]; then
		note "$1: reusing the earlier build and its figures"
	else
		note "$1: measuring"
		measure_program "$(realpath program)"
	fi
	[[ kernel -nt program ]] || kernel_measure "$(realpath program)"
}

# A server may open its port long before it has finished starting.
measure_wait_until_idle() {
	local tick
	for ((tick = 0; tick < 100; tick++)); do
		sleep 0.3
		[[ $(sed 's/.*) //' "/proc/$process_id/stat") != S* ]] || return 0
	done
}

# measure_meter PROGRAM PART FILE: writes the meter's report on one part of the traffic to FILE, and prints
# the responses. Training has no warm-up, so neither has its measurement.
measure_meter() {
	local report=$SITE/logs/meter serving=$SITE/serving

	rm -f "$report" "$serving"
	process_start meter.log "$root/bench/pagemeter/pagemeter" \
		--objects="$1" --out="$report" --start-file="$serving" "$1"
	if [[ $2 == train ]]; then
		measure_wait_until_idle
	else
		server_send warm-up >/dev/null
	fi
	touch "$serving"
	server_send "$2"
	process_stop
	grep -q '^faults@' "$report" || die "the meter saw no code of $1; see $PWD/meter.log"
	cp "$report" "$3"
}

measure_program() {
	measure_meter "$1" test figures.new >responses
	logged strip.log strip -o stripped "$1"
	stat -c 'size %s' stripped >>figures.new
	mv figures.new figures
}
