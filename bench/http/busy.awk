# Reads samples of "SECONDS LOG_BYTES CPU_TICKS", and prints CPU time over wall time while the log grew:
# -v ticks_per_s=N. The first and last steps hold idle time too, so they are left out.

$2 > bytes {
	bytes = $2
	steps++
	seconds[steps] = $1
	ticks[steps] = $3
}

END {
	if (steps < 4)
		exit 1
	printf "%.2f\n", (ticks[steps - 1] - ticks[1]) / ticks_per_s / (seconds[steps - 1] - seconds[1])
}
