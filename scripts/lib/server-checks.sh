# shellcheck shell=bash disable=SC2154 # workspace.sh describes the shared variables
# Holds a server's built tree against the plain one. Records go to the current folder, as NAME.*.

suite_timeout_s=3600

# checks_record_responses NAME TREE
checks_record_responses() {
	process_serve test "$1.log" env -C "$2" PWD="$2" "./$server_program" >"$1.responses"
}

# checks_record_passes NAME TREE SOURCE: the suite's exit status is no verdict, because the plain build
# may fail some tests too.
checks_record_passes() {
	note "$1: running ${server_suite[*]}"
	timeout --foreground "$suite_timeout_s" unshare --map-root-user --mount --net \
		"$root/scripts/lib/in-tree" "$2" "$3" "${server_suite[@]}" </dev/null >"$1.suite.log" 2>&1 ||
		note "$1: the suite failed; see $PWD/$1.suite.log"
	server_list_passes "$1.suite.log" | sort -u >"$1.passes"
}

checks_record_plain() {
	checks_record_responses plain "$PWD/source"
	if ((${#server_suite[@]})) && [[ ! -s plain.passes || built -nt plain.passes ]]; then
		checks_record_passes plain "$PWD/source" "$PWD/source"
	fi
}

# checks_run NAME JSON TREE SOURCE
checks_run() {
	local plain=$results/plain/plain

	report_check "$1: no C file was left unchanged" "see $PWD/$2" jq -e '.unchanged == []' "$2"
	checks_record_responses "$1" "$3"
	report_same "$1: the responses are plain's" "$plain.responses" "$PWD/$1.responses"
	((${#server_suite[@]})) || return 0

	checks_record_passes "$1" "$3" "$4"
	comm -12 "$plain.passes" "$1.passes" >"$1.shared-passes"
	report_same "$1: it passes the $(wc -l <"$plain.passes") tests that plain passes" \
		"$plain.passes" "$PWD/$1.shared-passes"
}
