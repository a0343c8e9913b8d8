# Reads lines of "ROUND NAME NANOSECONDS", and prints each of -v names='plain noise NAME...' as the
# median of its ratios to plain in the same round. Exits 1 when, of -v targets='NAME BASE;...', a build is
# slower than its base by more than the noise: half the spread between the quartiles of plain against
# itself.

{
	time[$1, $2] = $3
	rounds = $1 + 1
}

function insert(value, total,    i) {
	for (i = total; i > 0 && sorted[i - 1] > value; i--)
		sorted[i] = sorted[i - 1]
	sorted[i] = value
}

function quantile(share,    place, low) {
	place = share * (rounds - 1)
	low = int(place)
	return sorted[low] + (place - low) * (sorted[low + 1] - sorted[low])
}

function sort_ratios(name, base,    round) {
	for (round = 0; round < rounds; round++)
		insert(time[round, name] / time[round, base], round)
}

function judge(name, base,    met) {
	if (!((0, name) in time) || !((0, base) in time))
		return
	sort_ratios(name, base)
	met = quantile(0.5) <= 1 + spread["noise"]
	printf "%-8s%s: %.3f times %s's CPU time (target: at most 1, with %.3f for noise)\n",
		met ? "ok" : "MISSED", name, quantile(0.5), base, spread["noise"]
	missed += !met
}

END {
	printf "\nCPU time against plain's, %d rounds: median (quartiles)\n", rounds
	total = split(names, list, " ")
	for (n = 2; n <= total; n++) {
		name = list[n]
		sort_ratios(name, "plain")
		median[name] = quantile(0.5)
		spread[name] = (quantile(0.75) - quantile(0.25)) / 2
		printf "  %-10s%.3f (%.3f to %.3f)\n", name, median[name], quantile(0.25), quantile(0.75)
	}
	total = split(targets, list, ";")
	for (n = 1; n <= total; n++) {
		split(list[n], target, " ")
		judge(target[1], target[2])
	}
	if ("pgo" in median || "lto" in median) {
		best = !("lto" in median) || ("pgo" in median && median["pgo"] < median["lto"]) ? "pgo" : "lto"
		printf "%-8s%s: %.3f times as fast as plain (target: %s)\n",
			median[best] * fastest <= 1 ? "ok" : "MISSED", best, 1 / median[best], fastest
		missed += median[best] * fastest > 1
	}
	exit missed > 0
}
