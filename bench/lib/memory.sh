# shellcheck shell=bash disable=SC2034,SC2154 # workspace.sh describes the shared variables
# Wall time under a real memory limit. It needs root, and a memory controller that this process's own
# cgroup may hand down.

memory_rounds=3
# Plain is short of memory once the held-out traffic costs it this many major faults.
memory_steady_faults=300
# Past the limit where faults begin, a server may thrash for minutes. Such a run is cut short.
memory_longest_s=15

memory_open() {
	local own
	own=$(sed -n 's/^[0-9]*:memory://p' /proc/self/cgroup)
	if [[ $own ]]; then
		memory_group=/sys/fs/cgroup/memory$own/slicer-bench.$$
		memory_limit=memory.limit_in_bytes memory_usage=memory.usage_in_bytes
	else
		memory_group=/sys/fs/cgroup$(sed -n 's/^0:://p' /proc/self/cgroup)/slicer-bench.$$
		memory_limit=memory.max memory_usage=memory.current
	fi
}

# What the group holds that the kernel cannot take back, in KiB.
memory_pinned_kib() {
	awk -v usage="$(<"$memory_group/$memory_usage")" '$1 ~ /^(in)?active_file$/ { usage -= $2 }
		END { printf "%.0f\n", usage / 1024 }' "$memory_group/memory.stat"
}

# memory_run NAME [LIMIT_KIB]: prints milliseconds, major faults and pinned KiB; nothing if it was killed.
# The limit comes after the warm-up, since starting may need more.
memory_run() {
	local program start faults
	program=$(realpath "$results/$1/program")
	kernel_evict "$program"
	mkdir "$memory_group"
	[[ -e $memory_group/$memory_limit ]] || die "this process's cgroup cannot limit the memory of a child"
	# shellcheck disable=SC2016 # the inner shell expands these
	process_wrapper=(sh -c 'echo $$ >"$0/cgroup.procs" && exec "$@"' "$memory_group")
	process_start "$results/memory.log" "$program"
	process_wrapper=()
	server_send warm-up >/dev/null
	faults=$(kernel_major_faults) start=${EPOCHREALTIME/./}
	if { [[ -z ${2:-} ]] || echo "$2K" >"$memory_group/$memory_limit"; } &&
		memory_send && [[ -s /proc/$process_id/exe ]]; then
		echo "$(((${EPOCHREALTIME/./} - start) / 1000)) $(($(kernel_major_faults) - faults)) $(memory_pinned_kib)"
	fi 2>/dev/null
	process_kill
	wait "$process_id" 2>/dev/null || true
	flock --wait "$process_timeout_s" "$SITE/running" true
	process_id=''
	rmdir "$memory_group"
}

# A client may wait for ever on a server that the limit has killed.
memory_send() {
	local client deadline=$((SECONDS + memory_longest_s + 1))
	server_send test >/dev/null &
	client=$!
	while [[ -s /proc/$process_id/exe && -e /proc/$client ]]; do
		((SECONDS < deadline)) || return 0
		sleep 0.01
	done
	[[ -s /proc/$process_id/exe ]] && wait "$client"
}

# Prints the highest limit at which plain is short of memory in every round,
# going down in steps of its resident code.
memory_find_limit() {
	local pinned resident eighths faults limit run
	read -r _ _ pinned <<<"$(memory_run plain)"
	resident=$(sed -n 's/^resident //p' "$results/plain/kernel")
	for eighths in 24 16 12 8 6 5 4 3 2 1; do
		limit=$((pinned + resident * eighths / 8))
		for ((run = 0; run < memory_rounds; run++)); do
			read -r _ faults _ <<<"$(memory_run plain "$limit")"
			[[ $faults ]] || return 0
			((faults >= memory_steady_faults)) || continue 2
		done
		echo "$limit"
		return
	done
}

# memory_report VARIANT...
memory_report() {
	local limit round name
	memory_open
	note "finding a memory limit"
	limit=$(memory_find_limit)
	[[ $limit ]] || { echo "Short memory: plain ran out of memory before it took steady faults" && return; }
	for ((round = 0; round < memory_rounds; round++)); do
		for name in plain "$@"; do
			echo "$name $(memory_run "$name" "$limit")"
		done
	done >"$results/memory-times"
	printf '\nWall time with %d KiB of memory, median of %d rounds\n' "$limit" "$memory_rounds"
	for name in plain "$@"; do
		grep "^$name [0-9]" "$results/memory-times" | sort -k2,2n | sed -n "$((memory_rounds / 2 + 1))p"
	done | awk -v longest="$memory_longest_s" '$1 == "plain" { plain = $2 }
		{ printf "  %-10s%7d ms%8d major faults%6.0f%% saved%s\n", $1, $2, $3, plain ? 100 * (1 - $2 / plain) : 0,
			($2 >= longest * 1000 ? " (cut short)" : "") }'
}
