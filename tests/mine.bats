#!/usr/bin/env bats
# Mining predicts a layout without linking it.
load checks

@test "the same traces give the same layout" {
	train_pages
	mkdir again
	cp layout.db again
	slicer mine --json >first
	sql 'SELECT * FROM layout' >>first
	cd again
	slicer mine --json >second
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
