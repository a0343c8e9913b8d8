# shellcheck shell=bash disable=SC2154 # workspace.sh describes the shared variables
# Prints the figures, and a verdict on each target and check.

report_misses=0

# report_figures TARGETS VARIANT...: the first variant is plain.
report_figures() {
	local targets=$1 variants=("${@:2}")
	echo "Held-out traffic: $(server_summarize "$results/plain/responses")"
	env -C "$results" awk -v targets="${targets//$'\n'/;}" -f "$root/bench/lib/table.awk" \
		"${variants[@]/%//figures}" "${variants[@]/%//kernel}" || report_misses=$((report_misses + 1))
}

# report_check CLAIM ADVICE COMMAND...: the claim holds if the command succeeds.
report_check() {
	if "${@:3}" >/dev/null; then
		echo "ok      $1"
	else
		echo "FAILED  $1: $2"
		report_misses=$((report_misses + 1))
	fi
}

# Two empty files prove nothing.
files_agree() {
	[[ -s $1 ]] && cmp -s "$1" "$2"
}

# report_same CLAIM EXPECTED ACTUAL
report_same() {
	report_check "$1" "compare $2 with $3" files_agree "$2" "$3"
}

# report_mean VARIANT BASE LIMIT SERVER...: judges the geometric mean of the servers' gains in faults.
report_mean() {
	local server gain
	gain=$(for server in "${@:4}"; do
		paste "$work/$server"/{"$2","$1"}/faults
	done | awk '{ sum += log($1 / $2) } END { printf "%.3f", exp(sum / NR) }')
	echo
	report_check "$1: $gain times fewer faults than $2, as a geometric mean (target: at least $3)" \
		"see the tables above" awk "BEGIN { exit $gain < $3 }"
}

# report_plot FILE VARIANTS SERVER...: VARIANTS is one word, with spaces between the names.
report_plot() {
	local server name files=()
	for server in "${@:3}"; do
		for name in $2; do
			files+=("$server/$name/figures")
		done
	done
	env -C "$work" awk -f "$root/bench/lib/plot.awk" "${files[@]}" >"$1"
}

report_responses() {
	report_same "$1: the responses are plain's" "$results"/{plain,"$1"}/responses
}
