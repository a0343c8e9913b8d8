# shellcheck shell=bash
# Runs test suites side by side, one a core, and keeps each one's TAP output for tally.awk.

suite_timeout_s=1200
suite_count=0
suite_results=$(mktemp -d)
trap 'wait; rm -rf "$suite_results"' EXIT

# suite_start NAME COMMAND...: runs a command that prints TAP, in the background.
suite_start() {
	suite_launch tap "$@"
}

# check_start NAME COMMAND...: the same for a command that is one test, judged by its exit status.
check_start() {
	suite_launch check "$@"
}

suite_launch() {
	local kind=$1 name=$2 output
	shift 2
	printf -v output '%s/%04d' "$suite_results" $((++suite_count))
	(($(jobs -pr | wc -l) < $(nproc))) || wait -n || true
	(
		local status=0
		timeout --foreground --verbose --kill-after=10 "$suite_timeout_s" "$@" \
			</dev/null >"$output.tap" 2>&1 || status=$?
		printf '%s\t%s\t%s\t%s\n' "$kind" "$name" "$status" "$output.tap" >"$output.suite"
	) &
}

# Prints what failed and then the totals. Fails unless everything started has passed.
suites_report() {
	wait
	awk -v started="$suite_count" -f "${root:?}/scripts/lib/tally.awk" /dev/null "$suite_results"/*.suite
}
