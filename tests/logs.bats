#!/usr/bin/env bats
# Reading access logs, as `slicer replay --dry-run` shows it.
# shellcheck disable=SC2154,SC2016
load common

samples=$ROOT/tests/logs

# entry TARGET [TIME]
entry() { echo "192.0.2.7 - - [${2:-03/Mar/2026:09:15:02} +0000] \"GET $1 HTTP/1.1\" 200 512"; }

targets() { slicer replay --dry-run "$@" | cut -d ' ' -f 2 | paste -s -d ' '; }

# refused MESSAGE ARGUMENT...
refused() {
	run -1 --separate-stderr slicer replay --dry-run "${@:2}"
	[[ $stderr == *"$1"* ]]
}

@test "every sample gives its expected requests, alone and joined with the others" {
	local expected
	for expected in "$samples"/*.expected; do
		slicer replay --dry-run "${expected%.expected}" | cmp - "$expected"
		zcat -f "${expected%.expected}" | awk 1 >>joined.log
	done
	slicer replay --dry-run - <joined.log | cmp - <(cat "$samples"/*.expected)
}

@test "a log reads the same as Windows and people save it" {
	local name
	cp "$samples/nginx-forwarded.log" plain
	{ printf '\xEF\xBB\xBFLog of 3 March\r\n\r\n' && sed 's/$/\r/' plain; } >marked
	iconv -f UTF-8 -t UTF-16LE marked >little
	iconv -f UTF-8 -t UTF-16BE marked >big
	gzip -k little
	for name in marked little big little.gz; do
		slicer replay --dry-run "$name" | cmp - "$samples/nginx-forwarded.log.expected"
	done
}

@test "UTF-16 survives the borders between reads" {
	local target
	target=/$(printf '\xF0\x9F\x98\x80%.0s' {1..500})
	for _ in {1..200}; do entry "$target"; done | iconv -f UTF-8 -t UTF-16 >access.log
	[ "$(slicer replay --dry-run access.log | grep -cxF "GET $target")" = 200 ]
}

@test "the NULs that copytruncate leaves cost no request" {
	{ head -c 1M /dev/zero && entry /first && entry /second; } >access.log
	[ "$(targets access.log)" = '/first /second' ]
}

@test "a glob reads rotated files oldest first, and each once" {
	local name
	for name in a.log a.log.1 a.log.2 a.log.10 b.log b.log-20260228 b.log-20260301; do
		entry "/$name" >"$name"
	done
	gzip a.log.2 a.log.10 b.log-20260228
	mkdir a.log.d
	[ "$(targets 'a.log*' ./a.log)" = '/a.log.10 /a.log.2 /a.log.1 /a.log' ]
	[ "$(targets 'b.*')" = '/b.log-20260228 /b.log-20260301 /b.log' ]
	refused "no file matches 'c.*'" a.log 'c.*'
}

@test "a name that exists is no glob" {
	entry /literal >'a[1].log'
	entry /match >a1.log
	[ "$(targets 'a[1].log')" = /literal ]
}

@test "a file that cannot be unpacked names its cause" {
	head -c -12 "$samples/vhost-combined.log.gz" >cut.gz
	refused 'gzip data is damaged or cut short' cut.gz
	printf 'BZh91AY&SY' >log && refused bzcat log
	printf '\xFD7zXZ\0' >log && refused xzcat log
	printf '\x28\xB5\x2F\xFD' >log && refused zstdcat log
}

@test "--since counts what is early and what has no time" {
	entry /old 03/Mar/2001:09:15:02 >old.log
	echo '{"request":"GET /undated HTTP/1.1"}' >undated.log
	entry /new "$(LC_ALL=C date -u +%d/%b/%Y:%T)" >new.log
	[ "$(targets --since 7d old.log undated.log new.log)" = /new ]
	slicer replay --dry-run --json --since 7d old.log undated.log new.log |
		jq -e '.log.skipped | map_values(.file) == {early: "old.log", undated: "undated.log"}'
	refused '--since removed every request; give an earlier' --since 7d old.log
	refused 'none has a time' --since 7d undated.log
}

@test "directives and messages have causes of their own" {
	slicer replay --dry-run --json "$samples/iis.log" "$samples/caddy-console.log" |
		jq -e '.log.skipped | map_values(.lines) == {directive: 3, message: 3}'
}

@test "an unknown format is an error until it is given" {
	echo '200|GET|/a' >access.log
	refused --log-format access.log
	[ "$(targets --log-format "log_format short '\$status|\$request_method|\$uri';" access.log)" = /a ]
	run ! slicer replay --dry-run --log-format '$status|$uri' access.log
	[[ $output == *'no method'* ]]
}
