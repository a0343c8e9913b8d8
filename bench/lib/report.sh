# shellcheck shell=bash disable=SC2154 # workspace.sh describes the shared variables
# Prints the figures, and a verdict on each target and check.

report_misses=0

# report_figures TARGETS VARIANT...: the first variant is plain.
report_figures() {
	local targets=$1 variants=("${@:2}")
	echo "Held-out traffic: $(server_summarize "$results/plain/responses")"
	env -C "$results" awk -v targets="${targets//$'\n'/;}" -f "$root/bench/lib/table.awk" \
		"${variants[@]/%//figures}" || report_misses=$((report_misses + 1))
}

# report_same CLAIM EXPECTED ACTUAL: two empty files prove nothing.
report_same() {
	if [[ -s $2 ]] && cmp -s "$2" "$3"; then
		echo "ok      $1"
	else
		echo "FAILED  $1: compare $2 with $3"
		report_misses=$((report_misses + 1))
	fi
}

report_responses() {
	report_same "$1: the responses are plain's" "$results"/{plain,"$1"}/responses
}
