# shellcheck shell=bash disable=SC2154 # workspace.sh describes the shared variables
# Starts and stops the one server that runs at a time.

process_timeout_s=120
process_id=''
# A command that executes its arguments, and comes before the server's own launcher.
process_wrapper=()

# Looks below the range that the kernel gives to clients.
port_find_free() {
	local candidate
	for candidate in $(shuf -i 20000-29999 -n 100); do
		[[ $(ss -Htan "sport = :$candidate") ]] || { echo "$candidate" && return; }
	done
	die "found no free port"
}

# process_start LOG [WRAPPER]... PROGRAM: returns once the server can be sent traffic.
process_start() {
	local log=$1 tick
	shift
	# The server gets a process group of its own, and every process in it inherits the lock.
	(
		flock 9
		exec setsid "${process_wrapper[@]}" "${server_launcher[@]}" "$@" "${server_arguments[@]}"
	) </dev/null >"$log" 2>&1 9>"$SITE/running" &
	process_id=$!

	for ((tick = 0; tick < process_timeout_s * 10; tick++)); do
		! server_is_ready || return 0
		kill -0 "$process_id" 2>/dev/null || break
		sleep 0.1
	done
	tail -n 20 "$log" "$SITE"/logs/error* >&2
	die "the server did not start: $*"
}

# Waits for the server's children too: BOLT's profile is written by one that outlives it.
process_stop() {
	kill "$process_id" || die "the server died while serving"
	flock --wait "$process_timeout_s" "$SITE/running" true || die "the server did not stop"
	wait "$process_id" || true
	process_id=''
}

process_kill() {
	[[ -z $process_id ]] || kill -KILL -- "-$process_id" 2>/dev/null || true
}

# process_serve PART LOG [WRAPPER]... PROGRAM: a whole run, which prints the responses.
process_serve() {
	process_start "${@:2}"
	server_send "$1"
	process_stop
}
