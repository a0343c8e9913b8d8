#!/usr/bin/env bats
# The database: each command changes it wholly or not at all.
load checks

every_command_refuses() {
	cp layout.db before.db
	fails_with 1 "$1" instrument src
	fails_with 1 "$1" record -- ./prog
	fails_with 1 "$1" mine
	fails_with 1 "$1" build
	cmp layout.db before.db
}

@test "another program's database is left alone" {
	use_program programs/pages
	sql 'CREATE TABLE orders (id)'
	every_command_refuses "another program's"
}

@test "a file that is no database is left alone" {
	use_program programs/pages
	seq 1000 >layout.db
	every_command_refuses layout.db
}

@test "a truncated database is refused" {
	train_pages
	truncate -s 10000 layout.db
	every_command_refuses layout.db
}

@test "a newer database is refused" {
	train_pages
	sql 'PRAGMA user_version = 999'
	every_command_refuses 'upgrade Slicer'
}

@test "a damaged trace is an error" {
	train_pages
	sql "UPDATE burst SET events = x'00112233'"
	fails_with 1 damaged mine
}

@test "a failed command changes neither the database nor the builds" {
	train_pages
	slicer build
	before=$(cksum layout.db .slicer/{plain,traced,optimized}/prog)
	fails_with 1 'status 1' record -- sh -c './prog >/dev/null; false'
	fails_with 1 failed instrument src --build false
	echo 'not C' >>src/main.c
	fails_with 1 failed build
	[ "$(cksum layout.db .slicer/{plain,traced,optimized}/prog)" = "$before" ]
}

@test "training adds up, and survives instrumenting again" {
	train_pages
	slicer instrument src
	slicer record -- ./prog
	[ "$(calls_of large)" = 400 ]
}

@test "views show calls, groups and the layout" {
	train_pages
	slicer mine
	[ "$(calls_of hot_3)" = 200 ]
	[ "$(sql "SELECT file, object, tier FROM layout WHERE symbol = 'hot_3'")" = 'prog|main.o|serving' ]
	sql 'SELECT symbols FROM page_groups' | grep -qw hot_3
}

@test "--layout names another database" {
	instrument_program pages --layout other.db
	slicer record --layout other.db -- ./prog
	slicer build --layout other.db
	[ ! -e layout.db ]
}

@test "each database of a folder is built with its own layout" {
	train_pages
	slicer mine
	cp layout.db other.db
	slicer record --layout other.db -- ./prog rare
	slicer build --layout other.db
	slicer build --json | jq -e '.files[0].units.serving == 14'
}

@test "a second command in the same folder is turned away" {
	train_pages
	run -1 flock .slicer/lock "$SLICER" mine
	[[ $output == *'another slicer command'* ]]
}
