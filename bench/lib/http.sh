# shellcheck shell=bash disable=SC2154 # workspace.sh describes the shared variables
# The workload of every web server: a document root made from two access logs, and curl as the client.

http_modified='Mon, 01 Jan 2024 00:00:00 GMT'

http_awk() {
	LC_ALL=C awk -f "$root/bench/lib/random.awk" -f "$root/bench/http/$1.awk" "${@:2}"
}

# http_prepare_part PART SEED [LOG]: the log and the requests of one part of the traffic.
http_prepare_part() {
	local part=$1 seed=$2 log=${3:-}
	if [[ $log ]]; then
		zcat -f "$log"
	else
		http_awk generate-log -v seed="$seed" -v count=5000
	fi >"$SITE/$part.log"
	(cd "$SITE" && http_awk parse-log "$part.log" >"$part.requests")
	[[ -s $SITE/$part.requests ]] || die "the $part log holds no request in the common or combined format"
}

http_prepare() {
	http_prepare_part train 19700101 "$train_log"
	http_prepare_part test 20380119 "$test_log"
	head -n 200 "$SITE/train.requests" >"$SITE/warm-up.requests"

	http_awk plan-site "$SITE"/{train,test}.requests | LC_ALL=C sort >"$SITE/plan"
	mkdir "$SITE/htdocs"
	(
		cd "$SITE/htdocs" || exit
		LC_ALL=C sed -n 's/^folder\t/./p' ../plan | xargs -r -d '\n' mkdir -p
		http_awk write-files ../plan
		# Last-Modified and ETag must come out the same in every run.
		find . -exec touch -d "$http_modified" {} +
	)
	chmod -R a+rX "$SITE/htdocs"
}

# http_config PART URL
http_config() {
	http_awk curl-config -v url="$2" -v modified="$http_modified" "$SITE/$1.requests"
}

http_describe() {
	declare -f server_send
	cat "$SITE/plan"
	http_config train -
	http_config test -
}

# server_send PART: prints the responses, less the headers that vary from run to run. Allow is one:
# Apache lists the methods in the order of a randomly seeded hash table.
server_send() {
	http_config "$1" "http://127.0.0.1:$PORT/" |
		curl --disable --silent --show-error --fail-early --config - |
		LC_ALL=C sed -E '/^(Date|Expires|Keep-Alive|Connection|Allow): .*\r$/d'
}

# server_summarize RESPONSES
server_summarize() {
	LC_ALL=C sed -n 's/^== response [0-9]*: //p' "$1" | sort | uniq -c |
		awk '{ printf "%s%d x %s", (NR > 1 ? ", " : ""), $1, $2 } END { print "" }'
}

# server_train_slicer START: the peers are trained by one HTTP/1.1 client that never pauses, so the log is made
# to tell of the same.
server_train_slicer() {
	LC_ALL=C sed -E 's|^[^[]*\[[^]]*]|client - - [01/Jan/2024:00:00:00 +0000]|; s| HTTP/[0-9.]+" | HTTP/1.1" |' \
		"$SITE/train.log" >"$SITE/one-client.log"
	slicer replay "$SITE/one-client.log" --url "http://localhost:$PORT" --start "$1" --connections 1 --hold-out 0
}
