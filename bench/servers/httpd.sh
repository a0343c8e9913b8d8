# shellcheck shell=bash disable=SC2034,SC2154 # server.sh describes what this file defines
# Apache httpd with its modules linked in, serving files from a single process.

source "$root/bench/lib/http.sh"

server_package=apache2
server_packages=(libaprutil1-dev libpcre2-dev zlib1g-dev media-types curl)
server_program=httpd
server_arguments=(-X -f "$root/bench/workloads/httpd.conf")
server_breakpoint=ap_content_length_filter
server_targets+=$'\nfunction cdsort faults 1.5'

server_configure() {
	./configure --enable-mods-static=most --with-mpm=prefork CFLAGS="$1" LDFLAGS="$2"
}

server_prepare() {
	http_prepare
}

server_describe() {
	cat "$root/bench/workloads/httpd.conf"
	http_describe
}
