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

@test "a database of format 1 opens whole, and ends up with a new one's columns" {
	columns() { sql "SELECT m.name, p.* FROM sqlite_schema m, pragma_table_info(m.name) p ORDER BY 1, 2"; }
	contents() { sql 'SELECT * FROM function_heat; SELECT hex(events) FROM burst'; }
	train_pages
	new_columns=$(columns)
	rm -r layout.db .slicer
	sed "s|@SOURCE@|$PWD/src|" "$ROOT/tests/formats/1.sql" | sqlite3 layout.db
	before=$(contents)
	cp layout.db old.db
	slicer merge old.db -o merged.db --json | jq -e '.added == 1'
	cmp layout.db old.db
	slicer build
	is_laid_out .slicer/optimized/prog main
	[ "$(contents)" = "$before" ]
	[ "$(columns)" = "$new_columns" ]
	[ "$(sql 'PRAGMA user_version')" = 2 ]
}

@test "merging adds up hosts, and takes each run once" {
	train_pages
	calls=$(calls_of main)
	mkdir other
	(cd other && train_pages)
	slicer merge other/layout.db --json | jq -e '.added == 1 and .known == 0'
	slicer merge other/layout.db layout.db --json | jq -e '.added == 0 and .known == 3'
	[ "$(calls_of main)" = $((2 * calls)) ]
	slicer build
}

@test "a merge that fails changes nothing" {
	train_pages
	mkdir same other
	(cd same && train_pages)
	(cd other && train_pages --grain block)
	seq 1000 >text.db
	cp layout.db before.db
	fails_with 1 'no traces at function grain' merge same/layout.db other/layout.db
	fails_with 1 missing.db merge same/layout.db missing.db
	fails_with 1 'not a layout database' merge text.db
	cmp layout.db before.db
}

@test "older runs are thinned, and the oldest are dropped" {
	write_program <<-'C'
		#include <unistd.h>
		__attribute__((noinline)) int work(int n) { __asm__(""); return n + 1; }
		int main(void) { for (int n = 0; n < 800000;) if ((n = work(n)) % 10000 == 0) usleep(2000); }
	C
	slicer instrument src
	slicer record --events 2097152 -- ./prog
	sql 'UPDATE run SET finished_at = finished_at - 28 * 86400'
	slicer record -- ./prog
	[ "$(sql 'SELECT kept_events < 0.7 * recorded_events FROM run ORDER BY id' | xargs)" = '1 0' ]
	[ "$(sql 'SELECT sum(kept_events) FROM run')" = "$(sql 'SELECT sum(event_count) FROM burst')" ]
	sql 'UPDATE run SET later_runs = 32 WHERE id = 2; UPDATE run SET finished_at = 0 WHERE id = 1'
	slicer record -- ./prog
	[ "$(sql 'SELECT count(DISTINCT run) FROM hit')" = 1 ]
}
