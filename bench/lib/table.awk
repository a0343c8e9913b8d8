# Prints the files VARIANT/figures and VARIANT/kernel side by side, plain's first, and judges them against
# -v targets='VARIANT BASE FIGURE LIMIT;...'. Exits 1 when a target is missed.
#
# F is the plain build's executed bytes in pages, which no layout can beat. The figure `faults` is the
# geometric mean of the faults with room for F/4, F/2 and 3F/4 pages, and is also left in VARIANT/faults.

FNR == 1 {
	variant = FILENAME
	sub(/\/.*/, "", variant)
	if (FILENAME ~ /figures$/)
		variants[++count] = variant
}

{ figure[variant, $1] = $2 }

# The meter lists the largest memory first; one that is larger still has the same faults.
/^faults@/ && !((variant, "fewest") in figure) { figure[variant, "fewest"] = $2 }

function derive_faults(name,    quarter, key, product) {
	product = 1
	for (quarter = 1; quarter <= 3; quarter++) {
		key = "faults@" room[quarter]
		if (!((name, key) in figure))
			figure[name, key] = figure[name, "fewest"]
		product *= figure[name, key]
	}
	figure[name, "faults"] = product ^ (1 / 3)
	printf "%.0f\n", figure[name, "faults"] >(name "/faults")
	figure[name, "gain"] = ratio("plain", name, "faults")
	figure[name, "growth"] = 100 * (ratio(name, "plain", "size") - 1)
}

function ratio(above, below, key) {
	return figure[above, key] / (figure[below, key] ? figure[below, key] : 1)
}

function print_row(label, key, format,    i) {
	printf "%-30s", label
	for (i = 1; i <= count; i++)
		printf " %11s", key == "" ? variants[i] : sprintf(format, figure[variants[i], key])
	print ""
}

function print_table(    quarter) {
	print ""
	print_row("F = " floor_pages " pages", "")
	for (quarter = 1; quarter <= 3; quarter++)
		print_row("faults with room for " room[quarter], "faults@" room[quarter], "%.0f")
	print_row("faults, geometric mean", "faults", "%.0f")
	print_row("times fewer than plain", "gain", "%.2f")
	print_row("pages executed", "pages", "%.0f")
	print_row("L1 instruction misses", "l1i_misses", "%.0f")
	print_row("resident code, KiB", "resident", "%.0f")
	print_row("cold major faults", "cold_faults", "%.0f")
	print_row("instructions", "instructions", "%.0f")
	print_row("stripped size, bytes", "size", "%.0f")
	print_row("larger than plain", "growth", "%.1f%%")
	print ""
}

function judge(name, base, key, limit,    value, met, claim) {
	if (!((name, key) in figure) || !((base, key) in figure))
		return
	if (key == "size") {
		value = ratio(name, base, key)
		met = value <= limit
		claim = sprintf("stripped size %.3f times %s's (target: at most %s)", value, base, limit)
	} else {
		value = ratio(base, name, key)
		met = value >= limit
		claim = sprintf("%s: %s has %.2f times as much (target: at least %s)", key, base, value, limit)
	}
	printf "%-8s%s: %s\n", met ? "ok" : "MISSED", name, claim
	missed += !met
}

END {
	floor_pages = int((figure["plain", "bytes"] + 4095) / 4096)
	for (i = 1; i <= 3; i++)
		room[i] = floor_pages * i < 2 ? 1 : int(floor_pages * i / 4 + 0.5)
	for (i = 1; i <= count; i++)
		derive_faults(variants[i])
	print_table()

	total = split(targets, lines, ";")
	for (i = 1; i <= total; i++) {
		split(lines[i], target, " ")
		judge(target[1], target[2], target[3], target[4] + 0)
	}
	exit missed > 0
}
