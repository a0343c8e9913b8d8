#!/usr/bin/env bats
# Mining predicts a layout without linking it.
load checks

@test "the same traces give the same layout on any number of cores" {
	train_pages
	mkdir again
	cp layout.db again
	slicer mine --json >first
	sql 'SELECT * FROM layout' >>first
	cd again
	taskset -c "$(awk '/^Cpus_allowed_list/ { print $2 + 0 }' /proc/self/status)" "$SLICER" mine --json >second
	sql 'SELECT * FROM layout' >>second
	diff ../first second
}

@test "an unseen callee is likely, and code that nothing calls stays put" {
	train_pages
	slicer mine
	[ "$(tier_of hot_0)" = serving ]
	[ "$(tier_of rare)" = likely ]
	[ "$(tier_of cold_0)" = '' ]
}

@test "pages and faults are given before and after, beside the floor" {
	train_pages
	slicer mine | grep -E 'before +after +floor'
	slicer mine --json >result
	jq -e '.files[0].pages | .floor <= .after and .after < .before' result
	jq -e '.files[0].faults | (map(.after) | add) < (map(.before) | add)' result
	[ ! -e .slicer/optimized ]
}

@test "a function that is inlined into a tail and also called keeps its own heat" {
	write_program <<-'C'
		extern volatile int state;
		int is_running(void), is_late(void);
		int main(void) { int n = 0; for (int i = 0; i < 100; i++) n += is_late() + is_running(); return n + state; }
	C
	printf '%s\n' 'volatile int state;' 'int is_running(void) { return state > 1; }' \
		'int is_late(void) { return is_running() && state > 2; }' >src/state.c
	slicer instrument src --build 'cc -O2 main.c state.c -o prog'
	slicer record -- ./prog
	slicer mine
	[ "$(sql "SELECT touches FROM layout WHERE symbol = 'is_running'")" = 100 ]
}
