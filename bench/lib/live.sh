# shellcheck shell=bash disable=SC2034,SC2154 # workspace.sh describes the shared variables
# A stand-in for a live server: nginx with one worker on loopback, in a temporary folder.

# live_start PROGRAM: enters the folder, and sets `process_id` and `live_url`.
live_start() {
	local port
	port=$(port_find_free)
	live_url=http://127.0.0.1:$port/
	SITE=$(mktemp -d /tmp/slicer-site.XXXXXX)
	trap live_close EXIT
	cd "$SITE" || return
	chmod 755 .
	mkdir logs html
	seq 1000 >html/index.html
	cat >nginx.conf <<-CONF
		daemon off;
		pid nginx.pid;
		error_log stderr;
		events {}
		http {
			access_log off;
			client_body_temp_path logs;
			keepalive_requests 1000000;
			server { listen 127.0.0.1:$port; }
		}
	CONF
	setsid "$1" -p "$SITE" -e stderr -c nginx.conf &
	process_id=$!
	curl -sf --retry 5 --retry-connrefused -o /dev/null "$live_url" || die "nginx did not start"
}

live_close() {
	local job
	for job in $(jobs -p); do
		kill "$job" 2>/dev/null || true
	done
	wait
	rm -rf "$SITE"
}

live_load() {
	echo "$(cut -d ' ' -f 1 /proc/loadavg) on $(nproc) CPUs"
}
