#!/usr/bin/env bats
# slicer.conf.
load checks

write_config() {
	cat >slicer.conf <<-'INI'
		# Settings
		[train]
		logs = 'my log' access.log
		methods = HEAD
	INI
	log_request 'HEAD /first'
	mv access.log 'my log'
	log_request 'GET /a'
	log_request 'HEAD /second'
}

lists_heads() { [ "$(slicer replay --dry-run "$@" | xargs)" = 'HEAD /first HEAD /second' ]; }

@test "with slicer.conf, the commands need no options" {
	use_program programs/server
	log_request 'GET /'
	port=$(free_port)
	cat >slicer.conf <<-INI
		[build]
		source = src
		command = touch marker; make # builds
		grain = Block
		[train]
		logs = access.log
		url = http://127.0.0.1:$port
		start = ./prog $port '$PWD/notes'
		command = curl -s http://127.0.0.1:$port/
	INI
	slicer instrument --json | jq -e '.grain == "block"'
	slicer replay
	slicer record
	slicer build
	[ "$(calls_of answer)" = 2 ]
	[ -e .slicer/optimized/marker ]
}

@test "an option or an argument wins over slicer.conf" {
	write_config
	lists_heads
	[ "$(slicer replay --dry-run --methods GET)" = 'GET /a' ]
	[ "$(slicer replay --dry-run access.log)" = 'HEAD /second' ]
}

@test "paths count from the folder of --config" {
	mkdir elsewhere
	(cd elsewhere && write_config)
	lists_heads --config elsewhere/slicer.conf
	fails_with 1 missing.conf replay --config missing.conf
}

@test "slicer.conf reads the same as people and Windows save it" {
	write_config
	mv slicer.conf clean
	for edit in 's/$/\r/' '1s/^/\xef\xbb\xbf/' '1s/.*/My settings: shop/' 's/^/\n  /' 's/$/ \t/' 's/^#/;/' \
		's/train/ Train /; s/methods/METHODS/; s/HEAD/head/' 's/ = /: /' 's/HEAD/"HEAD"/' 's/HEAD$/& ; only/' \
		's/]$/& # this/' "s/log' /log', /"; do
		sed "$edit" clean >slicer.conf
		lists_heads
	done
	tr '\n' '\r' <clean >slicer.conf
	lists_heads
	iconv -t UTF-16 clean >slicer.conf
	lists_heads
}

@test "what slicer.conf does not understand is named with its line" {
	refuses() {
		printf '%b' "$1" >slicer.conf
		fails_with 2 "slicer.conf:$2" mine
	}
	refuses '[train]\nlog = a' "2: unknown key 'log'"
	refuses '\n[trains]' '2: unknown section [trains]'
	refuses 'url = a' "1: 'url' comes before any section"
	refuses '[train]\nrate = 1,000' "2: 'rate' must be a whole number"
	refuses '[train]\nrate = 99999999999999999999' "2: 'rate' must be"
	refuses '[train]\nsince = 7' "2: 'since' must be a time ago"
	refuses '[train]\nsince = 01/02/2026' "2: 'since' must be"
	refuses '[train]\nallow-remote = maybe' "2: 'allow-remote' must be yes or no"
	refuses '[train]\nurl = a\nURL = b' "3: 'URL' was already set on line 2"
	refuses '[build]\ncommand = a \\\n b' "2: the value of 'command' ends in a backslash"
	refuses '[build]\nmake' '2: expected KEY = VALUE'
	refuses '[build]\na\0b' '2: expected text'
}
