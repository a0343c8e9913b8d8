#!/usr/bin/env bats
# The hard programs of tests/cases at block grain. Their rare paths run in slices that training never saw.
load common

# check_all_cases SKIPPED OPTION...
check_all_cases() {
	local folder
	for folder in "$ROOT"/tests/cases/*/; do
		folder=${folder%/}
		[ "${folder##*/}" = "$1" ] || check_case "${folder##*/}" --grain block "${@:2}"
	done
}

@test "every case behaves the same at block grain with gcc" {
	check_all_cases none
}

@test "every case that clang can build behaves the same at block grain" {
	check_all_cases nested-functions --build "make CC='clang -Wno-return-type' CXX=clang++"
}
