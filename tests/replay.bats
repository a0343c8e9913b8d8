#!/usr/bin/env bats
# Replay against a sample server on loopback, which must never outlive the command.
# shellcheck disable=SC2154
load checks

server_is_gone() {
	local kind id
	grep -q '^process ' "$notes" || return
	while read -r kind id; do
		[[ $kind != process || ! -e /proc/$id ]] || return
	done <"$notes"
}

teardown() {
	[ -z "${background-}" ] || kill "$background" 2>/dev/null || true
}

@test "requests share a connection, accept gzip and are all traced" {
	instrument_server
	for n in {1..20}; do log_request "GET /$n"; done
	replay --connections 1 --json | jq -e '.requests | .sent == 20 and .matched == 20'
	[ "$(calls_of answer)" = 20 ]
	[ "$(grep -c '^request .* gzip$' notes)" = 20 ]
	# The listener, the probe for readiness and one conversation.
	(($(grep -c ^process notes) <= 3))
	server_is_gone
}

@test "a logged 304 or 206 is asked for conditionally or by range" {
	instrument_server
	log_request 'GET /a' 200
	log_request 'GET /a' 304
	log_request 'GET /a' 206
	replay --connections 1 --json | jq -e '.requests.statuses == {"200": 1, "206": 1, "304": 1}'
}

@test "methods that change things are sent only on request" {
	instrument_server
	for method in GET HEAD OPTIONS POST DELETE; do log_request "$method /"; done
	replay
	[ "$(awk '/^request/ { print $2 }' notes | sort | xargs)" = 'GET HEAD OPTIONS' ]
	replay --methods DELETE
	grep -q '^request DELETE' notes
}

@test "a server that daemonizes is traced and stopped" {
	instrument_server
	log_request 'GET /'
	slicer replay access.log --url "$url" --start "$start daemon"
	[ "$(calls_of answer)" = 1 ]
	server_is_gone
}

@test "a port that is taken gets no traffic" {
	instrument_server
	log_request 'GET /'
	.slicer/plain/prog "$port" notes 3>&- &
	background=$!
	eventually curl -s "$url/ready"
	fails_with 1 'already taken' replay access.log --url "$url" --start "$start"
	[ "$(grep -c ^request notes)" = 1 ]
}

@test "a server that cannot start is reported with its output" {
	instrument_server
	log_request 'GET /'
	fails_with 1 'bad setting' replay access.log --url "$url" --start 'echo bad setting; exit 3'
}

@test "a server that never listens is stopped" {
	instrument_server
	log_request 'GET /'
	fails_with 1 'no connections' replay access.log --url "$url" --start-timeout 1 \
		--start "echo process \$\$ >'$notes'; exec sleep 60"
	server_is_gone
}

@test "a server that dies under traffic stores nothing" {
	instrument_server
	for target in / /crash /{1..3}; do log_request "GET $target"; done
	fails_with 1 '' replay access.log --url "$url" --start "$start" --connections 1
	[ "$(sql 'SELECT count(*) FROM run')" = 0 ]
	server_is_gone
}

@test "traffic that leaves no trace is an error, not a start-up profile" {
	instrument_server
	log_request 'GET /'
	fails_with 1 'left no trace' replay access.log --url "$url" \
		--start "./prog $(free_port) '$notes' & exec '$PWD/.slicer/plain/prog' $port '$notes'"
	[ "$(sql 'SELECT count(*) FROM run')" = 0 ]
	server_is_gone
}

@test "the server is stopped even when slicer is killed" {
	instrument_server
	log_request 'GET /stall'
	"$SLICER" replay access.log --url "$url" --start "$start daemon" --timeout 60 3>&- &
	background=$!
	eventually grep -qs /stall notes
	kill -KILL "$background"
	background=
	eventually server_is_gone
	[ "$(sql 'SELECT count(*) FROM run')" = 0 ]
}

@test "record trains a server with any client, and its start-up gets a tier of its own" {
	instrument_server
	slicer record --start "$start" -- curl -s "$url/"
	server_is_gone
	slicer mine
	[ "$(tier_of answer)" = serving ]
	[ "$(tier_of listen_on)" = start-stop ]
}

@test "no address, header or URL is stored" {
	instrument_server
	log_request 'GET /private-page?token=hush'
	replay
	sql .dump | cat - layout.db >contents
	run -1 grep -aE 'private-page|hush|192\.0\.2\.7|127\.0\.0\.1|Sample/' contents
}

@test "--dry-run needs no database or server" {
	log_request 'GET /a%20b?c=/../d'
	log_request 'POST /form'
	[ "$(slicer replay --dry-run access.log)" = 'GET /a%20b?c=/../d' ]
	[ "$(ls -A)" = access.log ]
}

@test "an empty or missing log starts no server" {
	instrument_server
	fails_with 1 access.log replay access.log --url "$url" --start "$start"
	touch access.log
	fails_with 1 '' replay access.log --url "$url" --start "$start"
	[ ! -e notes ]
}

@test "a log reads the same whether its lines end in LF, CRLF or CR" {
	local ending
	for ending in '\n' '\r\n' '\r'; do
		awk -v ORS="$ending" 1 "$ROOT/tests/logs/mixed-apache.log" >access.log
		slicer replay --dry-run access.log | cmp - "$ROOT/tests/logs/mixed-apache.log.expected"
	done
}
