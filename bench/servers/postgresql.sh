# shellcheck shell=bash disable=SC2034,SC2154 # server.sh describes what this file defines
# PostgreSQL in single-user mode, which does a backend's work in one process.

source "$root/bench/lib/mix.sh"

mix_name=postgresql
# About a second natively; any more keeps the meter for over 40 seconds.
mix_count=12000
mix_client=("$root/bench/workloads/postgresql-single" send)

server_package=postgresql-15
server_packages=(zlib1g-dev flex bison perl)
# Made in parallel, the headers race.
server_make="make -C src/backend generated-headers && $make_command -C src/backend"
server_program=src/backend/postgres
postgresql_options=(--single -c fsync=off -c exit_on_error=on)
server_arguments=("${postgresql_options[@]}" -D "$SITE/data" postgres)
server_launcher=("$root/bench/workloads/postgresql-single" start "$results/plain/data")
server_speed_target=1.25
server_breakpoint=ExecInsertIndexTuples
server_suite=(make check CC=false)

# Every variant finds its time zones under the prefix, where the plain one is installed.
server_configure() {
	./configure --prefix="$results/install" --without-readline CFLAGS="$1" LDFLAGS="$2"
}

server_install() {
	local unprivileged=$root/bench/workloads/unprivileged programs=$results/install/bin
	make -C source install || return
	rm -rf data
	"$unprivileged" "$programs/initdb" --no-sync --no-locale --encoding=UTF8 data &&
		"$unprivileged" "$programs/postgres" "${postgresql_options[@]}" -D data postgres \
			<"$root/bench/workloads/postgresql.sql"
}

server_is_ready() {
	[[ /proc/$process_id/fd/1 -ef $SITE/output ]]
}

server_describe() {
	cat "$root/bench/workloads/postgresql.sql"
	mix_describe
}

server_summarize() {
	echo "$(wc -l <"$SITE/test.commands") statements, $(grep -c ' 1: .* = "' "$1") rows"
}

server_list_passes() {
	sed -En 's/^(test)? +([^ ]+) +\.\.\. ok .*/\2/p' "$1"
}
