# shellcheck shell=bash disable=SC2034,SC2154 # server.sh describes what this file defines
# nginx with its default modules, serving files from a single process.

source "$root/bench/lib/http.sh"

server_package=nginx
server_packages=(libpcre2-dev zlib1g-dev curl)
server_program=objs/nginx
server_arguments=(-p "$SITE" -c nginx.conf)
server_breakpoint=ngx_http_write_filter

server_configure() {
	./configure --with-cc-opt="$1" --with-ld-opt="$2"
}

server_prepare() {
	http_prepare
	sed "s/@PORT@/$PORT/" "$root/bench/workloads/nginx.conf" >"$SITE/nginx.conf"
}

server_describe() {
	cat "$root/bench/workloads/nginx.conf"
	http_describe
}
