# shellcheck shell=bash disable=SC2154 # workspace.sh describes the shared variables
# What the real kernel makes of a build: its resident code and major faults from a cold start.

kernel_runs=3

# How a file entered the page cache decides how much of it gets mapped, so every run starts without it.
kernel_evict() {
	sync "$1"
	dd if="$1" iflag=nocache count=0 status=none
}

kernel_major_faults() {
	sed 's/.*) //' "/proc/$process_id/stat" | cut -d' ' -f10
}

# Prints the resident code in KiB, and the major faults.
kernel_run_cold() {
	kernel_evict "$1"
	process_start kernel.log "$1"
	server_send warm-up >/dev/null
	server_send test >/dev/null
	awk -v file="$1" -v faults="$(kernel_major_faults)" '
		/^[0-9a-f]+-/ { is_code = $2 ~ /x/ && substr($0, length($0) - length(file) + 1) == file }
		is_code && $1 == "Rss:" { total += $2 }
		END { print total, faults }' "/proc/$process_id/smaps"
	process_stop
}

# Writes the medians to `kernel`, in the form of `figures`.
kernel_measure() {
	local run middle=$((kernel_runs / 2 + 1))
	for ((run = 0; run < kernel_runs; run++)); do
		kernel_run_cold "$1"
	done >kernel-runs
	echo "resident $(cut -d' ' -f1 kernel-runs | sort -n | sed -n "${middle}p")
cold_faults $(cut -d' ' -f2 kernel-runs | sort -n | sed -n "${middle}p")" >kernel
}
