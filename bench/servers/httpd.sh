# shellcheck shell=bash disable=SC2034,SC2154 # workspace.sh describes the shared variables
# Apache httpd with its modules linked in, serving files from a single process.

source "$root/bench/lib/http.sh"

server_package=apache2
server_packages=(libaprutil1-dev libpcre2-dev zlib1g-dev media-types curl)
server_program=httpd
server_arguments=(-X -f "$root/bench/workloads/httpd.conf")
server_breakpoint=ap_content_length_filter

# server_configure CFLAGS LDFLAGS: runs at the root of the source tree.
server_configure() {
	./configure --enable-mods-static=most --with-mpm=prefork CFLAGS="$1" LDFLAGS="$2"
}

# Makes the data and the traffic in $SITE.
server_prepare() {
	http_prepare
}

# Prints whatever shapes the workload; results are reused while it stays the same.
server_describe() {
	cat "$root/bench/workloads/httpd.conf"
	http_describe
}

# server_send warm-up|train|test: prints responses that are equal when two builds behave alike.
server_send() {
	http_send "$1"
}

# server_summarize RESPONSES: one line, to show that the traffic did real work.
server_summarize() {
	http_summarize "$1"
}

# server_train_slicer START: trains the traced build on the same traffic as `server_send train`.
server_train_slicer() {
	http_train_slicer "$1"
}

# A line is: a build, the build it is held against, a figure, and the limit on their ratio.
server_targets() {
	cat <<-'TARGETS'
		function plain faults 3
		function cdsort faults 1.5
		function plain size 1.05
	TARGETS
}
