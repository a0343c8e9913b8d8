# shellcheck shell=bash disable=SC2154 # workspace.sh describes the shared variables
# Compares the builds' CPU time on the held-out traffic. The machine must be quiet.

# User plus system time in nanoseconds; /proc/PID/stat counts only clock ticks.
cpu_used_ns() {
	awk '{ total += $1 } END { printf "%.0f\n", total }' "/proc/$process_id"/task/*/schedstat
}

# cpu_measure ROUND NAME: the name `noise` is the plain build again.
cpu_measure() {
	local before
	process_start "$results/cpu.log" "$results/${2/#noise/plain}/program"
	server_send warm-up >/dev/null
	before=$(cpu_used_ns)
	server_send test >/dev/null
	echo "$1 $2 $(($(cpu_used_ns) - before))"
	process_stop
}

# cpu_report ROUNDS VARIANT...: the order rotates, so that no build always follows the same one.
cpu_report() {
	local rounds=$1 names=(plain noise "${@:2}") round turn
	note "timing $rounds rounds"
	for ((round = 0; round < rounds; round++)); do
		for turn in "${!names[@]}"; do
			cpu_measure "$round" "${names[(round + turn) % ${#names[@]}]}"
		done
	done >"$results/cpu-times"
	awk -v names="${names[*]}" -v targets="function plain;block bolt;pgo pgo_bolt;lto lto_bolt" \
		-v fastest="$server_speed_target" -f "$root/bench/lib/cpu.awk" "$results/cpu-times" ||
		report_misses=$((report_misses + 1))
}
