#!/usr/bin/env bats
# What every command shares: help, JSON, exit statuses and the order of steps.
load checks

@test "every listed command has help, takes --json and rejects an unknown option" {
	mapfile -t commands < <(slicer --help | awk '/^  [a-z]/ { print $1 }')
	((${#commands[@]} >= 5))
	for command in "${commands[@]}"; do
		slicer "$command" --help | grep -q -- --json
		fails_with 2 --nonsense "$command" --nonsense
	done
	[ ! -e .slicer ]
}

@test "misuse exits with 2" {
	run -2 slicer
	fails_with 2 'unknown command' nonsense
	fails_with 2 usage instrument
	fails_with 2 grain instrument . --grain nonsense
	fails_with 2 usage record
	fails_with 2 --events record --events 1 -- true
	fails_with 2 usage replay
	fails_with 2 --url replay access.log
	fails_with 2 extra mine extra
	fails_with 2 extra build extra
}

@test "a source that is missing or no folder leaves nothing behind" {
	fails_with 1 nowhere instrument nowhere
	touch file
	fails_with 1 'not a folder' instrument file
	[ ! -e .slicer ]
}

@test "a step out of order names the one that comes first" {
	log_request 'GET /'
	fails_with 1 'slicer instrument' replay access.log --url "http://127.0.0.1:$(free_port)" --start true
	fails_with 1 'slicer instrument' record -- true
	fails_with 1 'slicer instrument' mine
	fails_with 1 'slicer instrument' build
	instrument_program pages
	fails_with 1 'slicer replay' mine
	fails_with 1 'slicer replay' build
}

@test "recording a program that is not traced is an error" {
	instrument_program pages
	fails_with 1 'no traced program' record -- true
	fails_with 1 missing record -- ./missing
}

@test "with --json, stdout is one object and nothing else" {
	use_program programs/pages
	{
		slicer instrument src --json
		slicer record --json -- ./prog
		slicer mine --json
		slicer build --json
	} >results
	jq -es 'map(type) == ["object", "object", "object", "object"]' results
}

@test "every summary says what to do next" {
	instrument_program pages | grep '^Next: .*slicer replay'
	slicer record -- ./prog | grep '^Next: .*slicer build'
	slicer mine | grep '^Next: .*slicer build'
	slicer build | grep '^Next: '
}

@test "progress shows on a terminal only" {
	use_program programs/pages
	slicer instrument src 2>diagnostics
	[ ! -s diagnostics ]
	TERM=xterm script -qec "'$SLICER' instrument src" screen </dev/null
	grep -q 'Copying the source' screen
}

@test "a result that cannot be written is a failure" {
	to_full_disk() { slicer --version >/dev/full; }
	run -1 to_full_disk
}
