#!/usr/bin/env bats
# slicer run: its results, week after week.
load weekly

patch_source() { sed -i 's/"answer/&!/' src/main.c; }

@test "a run stages, --deploy deploys, and the next week is silent" {
	write_scattered_program <<<'puts("answer");'
	configure_weekly
	ends_as staged
	live_is /bin/true
	ends_as unchanged
	slicer run --deploy | grep '^deployed: '
	live_is .slicer/optimized/prog
	[ -z "$(slicer run --deploy 2>&1)" ]
	slicer status
}

@test "other traffic, other settings or another live file make a new build" {
	write_scattered_program <<<'puts("answer");'
	configure_weekly '[build]' 'grain = block'
	ends_as deployed --deploy
	ends_as unchanged --deploy
	OTHER=1 ends_as deployed --deploy
	jq -e '.gain > 0.05' result.json
	[ "$(tier_of other_10)" = serving ]
	cp --remove-destination /bin/false live/prog
	ends_as deployed --deploy
	ends_as deployed --deploy --seed 2
}

@test "with no gain, the live program stays until the source changes" {
	write_scattered_program <<<'puts("answer"); while (IS_LAID_OUT && clock() < CLOCKS_PER_SEC / 20) {}'
	configure_weekly
	ends_as no-gain --deploy
	live_is /bin/true
	ends_as unchanged --deploy
	patch_source
	ends_as plain
	live_is /bin/true
	ends_as plain --deploy
	[ "$(live/prog)" = 'answer!' ]
	live_is .slicer/plain/prog
	ends_as unchanged --deploy
}

@test "a changed source goes out plain when training fails or the database is damaged" {
	write_scattered_program <<<'puts("answer"); return getenv("BROKEN") != NULL;'
	configure_weekly
	ends_as deployed --deploy
	BROKEN=1 ends_as failed --deploy
	live_is .slicer/optimized/prog
	patch_source
	BROKEN=1 ends_as plain --deploy
	[ "$(live/prog)" = 'answer!' ]
	patch_source
	seq 1000 >layout.db
	ends_as plain --deploy
	[ "$(live/prog)" = 'answer!!' ]
}

@test "a source that does not build, crashes or answers differently is not deployed" {
	write_scattered_program <<<'puts("answer");'
	configure_weekly
	ends_as deployed --deploy
	cp live/prog good
	for fault in 'not C' 'abort();' 'printf("%d", IS_LAID_OUT);'; do
		write_scattered_program <<<"$fault"
		ends_as failed --deploy
		live_is good
	done
	jq -e '.stage == "verify"' result.json
}

@test "what was rolled back is not deployed again until the source changes" {
	write_scattered_program <<<'puts("answer");'
	configure_weekly
	ends_as deployed --deploy
	slicer rollback
	ends_as staged --deploy
	ends_as unchanged --deploy
	live_is /bin/true
	patch_source
	ends_as deployed --deploy
}

@test "a patch keeps the layout, and its stale share goes by execution" {
	offsets() { sql "SELECT symbol, page_group, offset_bytes FROM layout WHERE page_group > 0 AND symbol LIKE 'hot%'"; }
	for grain in function block; do
		rm -rf layout.db .slicer
		write_scattered_program </dev/null
		optimize src --grain "$grain"
		offsets >before
		sed -i 's/^EACH(PAIR)/void unused(void) { puts("new"); }\n&/' src/main.c
		slicer build --json | jq -e '.stale_share == 0'
		offsets | cmp - before

		sed -i 's/#define HOT.*/&\n#define hot_21 renamed/' src/main.c
		slicer build --json | jq -e '.stale_share | . > 0.01 and . < 0.05'
		sed -i 's/i < 50; i++)/i < 50; i++, usleep(0))/' src/main.c
		slicer build --json | jq -e '.stale_share > 0.03'
		[ "$(tier_of main)" = serving ]
		[ "$(offsets | cut -d '|' -f 1)" = "$(grep -v hot_21 before | cut -d '|' -f 1)" ]
	done
}

@test "what a failing program prints is told, but kept from other users" {
	write_scattered_program <<<'puts("GET /private"); return IS_LAID_OUT;'
	configure_weekly
	ends_as failed
	grep private result.json
	[ "$(grep -rl private layout.db .slicer/history.json .slicer/records/optimized/*.json .slicer/logs)" = .slicer/logs/command.log ]
	[ "$(stat -c %a .slicer/logs)" = 700 ]
}

@test "a lost layout is made again, and a damaged database holds back no staged build" {
	write_scattered_program <<<'puts("answer");'
	configure_weekly
	ends_as deployed --deploy
	rm layout.db
	ends_as deployed --deploy
	[ "$(tier_of hot_10)" = serving ]
	patch_source
	seq 1000 >layout.db
	ends_as plain
	slicer deploy
	[ "$(live/prog)" = 'answer!' ]
}

@test "with --json, every failure has a result" {
	write_small_program
	configure_weekly
	mkdir .slicer
	run -1 --separate-stderr flock .slicer/lock "$SLICER" run --json
	jq -e '.result == "failed" and (.error | contains("another slicer"))' <<<"$output"
	echo 'unknown = 1' >>slicer.conf
	for command in run verify deploy rollback; do
		run -2 --separate-stderr slicer "$command" --json
		jq -e '.result == "failed"' <<<"$output"
	done
}

@test "a run needs no standard input or output" {
	write_small_program
	configure_weekly
	slicer run --rounds 5 <&- >&- 2>&-
	slicer status --json | jq -e '.ok and .last_run.verify.answers.compared == 1'
}

@test "a build can still be deployed by hand after an unchanged week" {
	write_scattered_program <<<'puts("answer");'
	configure_weekly
	sed -i /^target/d slicer.conf
	ends_as staged
	ends_as unchanged
	configure_weekly
	slicer deploy
	live_is .slicer/optimized/prog
}

# shellcheck disable=SC2154
@test "the live file, logs and settings are no part of a source around them" {
	instrument_server
	rm -r layout.db .slicer
	mv src/* .
	log_request 'GET /private'
	configure_weekly '[train]' 'logs = access.log*' "url = $url" "start = $start" '[build]' 'ignore = notes result.json'
	sed -i -e 's/= src/= ./' -e /^command/d slicer.conf
	slicer run --rounds 5 --json >result.json
	log_request 'GET /private'
	echo '# a remark' >>slicer.conf
	slicer deploy --plain
	[ "$(slicer run --rounds 5 --json | jq .recipe)" = "$(jq .recipe result.json)" ]
	[ ! -e .slicer/plain/access.log ]
}
