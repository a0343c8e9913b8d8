# shellcheck shell=bash disable=SC2154 # workspace.sh describes the shared variables
# Builds a variant and measures it on the held-out traffic. Its folder then holds `figures`, a name
# and a number a line, and `responses`.

measure_variant() {
	variant_build "$1"
	if [[ figures -nt program ]]; then
		note "$1: reusing the earlier build and its figures"
		return
	fi
	note "$1: measuring"
	measure_program "$(realpath program)"
}

measure_program() {
	local report=$SITE/logs/meter serving=$SITE/serving

	rm -f "$report" "$serving"
	process_start meter.log "$root/bench/pagemeter/pagemeter" \
		--objects="$1" --out="$report" --start-file="$serving" "$1"
	server_send warm-up >/dev/null
	touch "$serving"
	server_send test >responses
	process_stop
	grep -q '^faults@' "$report" || die "the meter saw no code of $1; see $PWD/meter.log"

	logged strip.log strip -o stripped "$1"
	stat -c 'size %s' stripped | cat - "$report" >figures.new
	mv figures.new figures
}
