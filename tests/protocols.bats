#!/usr/bin/env bats
# HTTPS and HTTP/2, through an nginx that the test starts on loopback in front of the traced sample server.
# shellcheck disable=SC2154
load checks

# start_behind_nginx SCHEME LISTEN_FLAGS: sets $url and $start. nginx writes what it saw to seen.log.
start_behind_nginx() {
	local front folder
	instrument_server
	front=$(free_port)
	openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=scratch -keyout key.pem -out cert.pem
	cat >nginx.conf <<-CONF
		master_process off; daemon off; pid nginx.pid; events {}
		http {
			$(for folder in client_body proxy fastcgi uwsgi scgi; do echo "${folder}_temp_path temp;"; done)
			log_format seen '\$connection \$request \$host \$ssl_server_name';
			access_log seen.log seen;
			ssl_certificate cert.pem; ssl_certificate_key key.pem;
			server { listen 127.0.0.1:$front $2; location / { proxy_pass $url; } }
		}
	CONF
	url=$1://127.0.0.1:$front
	start="$start daemon; exec /usr/sbin/nginx -e stderr -p '$PWD' -c nginx.conf"
}

# log_visit HOST CLIENT VERSION TARGET...
log_visit() {
	local target
	for target in "${@:4}"; do
		echo "$1:443 $2 - - [01/Jan/2024:00:00:00 +0000] \"GET $target HTTP/$3\" 200 1 \"-\" \"-\""
	done >>access.log
}

@test "over TLS, each request has its logged version and greets its logged host" {
	start_behind_nginx https 'ssl http2'
	log_visit shop.example 192.0.2.1 2.0 /a '//b/../c?d'
	log_visit blog.example 192.0.2.2 1.1 /e /f
	log_visit shop.example 192.0.2.3 1.0 /g
	replay --connections 1 --json | jq -e '.requests | .matched == 5 and .http2 == 2 and .connections == 3'
	diff - <(cut -d ' ' -f 3- seen.log) <<-'SEEN'
		/a HTTP/2.0 shop.example shop.example
		//b/../c?d HTTP/2.0 shop.example shop.example
		/e HTTP/1.1 blog.example blog.example
		/f HTTP/1.1 blog.example blog.example
		/g HTTP/1.0 shop.example shop.example
	SEEN
}

@test "--http2 speaks HTTP/2 without TLS" {
	start_behind_nginx http http2
	log_visit shop.example 192.0.2.1 1.1 /a /b /c
	replay --http2 --json | jq -e '.requests | .matched == 3 and .http2 == 3'
	[ "$(calls_of answer)" = 3 ]
}

@test "clients whose requests are interleaved each keep one connection" {
	start_behind_nginx http ''
	for n in 1 2 3; do
		log_visit shop.example 192.0.2.1 1.1 "/one/$n"
		log_visit shop.example 192.0.2.2 1.1 "/two/$n"
	done
	replay
	[ "$(cut -d / -f 1,2 seen.log | sort | uniq -c | awk '{ print $1 }' | xargs)" = '3 3' ]
	[ "$(cut -d ' ' -f 1 seen.log | sort -u | wc -l)" = 2 ]
}
