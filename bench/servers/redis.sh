# shellcheck shell=bash disable=SC2034,SC2154 # server.sh describes what this file defines
# Redis with its own flags and jemalloc, answering one client from memory.

source "$root/bench/lib/mix.sh"

mix_name=redis
mix_count=80000
mix_client=(redis-cli -p "$PORT" --no-raw)

server_package=redis
server_packages=(redis-tools tcl procps)
server_program=src/redis-server
server_arguments=(--bind 127.0.0.1 --port "$PORT" --save '' --dir "$SITE/logs")
server_slow_timers=(--hz 1)
server_breakpoint=dbAdd
# The tests mostly sleep, so many run at once. Those of defragmentation are left out: they depend on
# timing, and the plain build fails some of them.
server_suite=(env TERM=dumb ./runtest --clients 24 --durable --no-latency --tags -defrag)

# Redis has no configure step, and make reads GNUmakefile first. Its own flags include the common ones,
# and repeating them would override jemalloc's -O3.
server_configure() {
	printf '%s\n' "export CFLAGS = ${1#"$common_cflags"}" "export LDFLAGS = $2" 'include Makefile' >GNUmakefile
}

server_describe() {
	mix_describe
}

server_summarize() {
	echo "$(wc -l <"$SITE/test.commands") commands, $(grep -c '^(error)' "$1") errors"
}

server_list_passes() {
	# The names of the PSYNC2 tests hold random numbers.
	sed -En '/PSYNC2/s/[0-9]+([^0-9 ]|$| [^m])/N\1/g; s/^\[ok\]: (.*) \([0-9]+ ms\)$/\1/p' "$1"
}
