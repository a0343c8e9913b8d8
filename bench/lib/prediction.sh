# shellcheck shell=bash disable=SC2034,SC2154 # workspace.sh describes the shared variables
# Holds the faults that Slicer predicts against the meter's, on the traffic that it was trained on.

prediction_check() {
	local error server_arguments=("${server_arguments[@]}" "${server_slow_timers[@]}")
	cd "$results/$1" || exit
	[[ train-figures -nt program ]] || measure_meter "$(realpath program)" train train-figures >/dev/null
	error=$(jq -r --arg file "$server_program" '.files[] | select(.file == $file) | .faults[] |
		"faults@\(.memory_pages) \(.after)"' build.json |
		awk 'NR == FNR { predicted[$1] = $2; next }
			$1 in predicted {
				printf "        %s: %d predicted, %d counted\n", $1, predicted[$1], $2 >"/dev/stderr"
				sum += log(predicted[$1] / $2)
				count++
			}
			END { printf "%+.1f", 100 * (exp(sum / count) - 1) }' - train-figures)
	report_check "$1: predicted faults are $error% off the meter's (target: within 10%)" \
		"compare $PWD/build.json with $PWD/train-figures" awk "BEGIN { exit ($error) ^ 2 > 100 }"
}
