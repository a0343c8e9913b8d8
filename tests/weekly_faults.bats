#!/usr/bin/env bats
# slicer run, when it is killed, runs out of time or finds the disk full.
# shellcheck disable=SC2016,SC2154
load weekly

stages=(inspect plain instrument train mine build verify stage deploy)

# The program is also the server, so that there is one to leave behind.
configure_server() {
	write_scattered_program <<-'C'
		int listener = socket(AF_UNIX, SOCK_STREAM, 0);
		if (argc == 1)
			return puts("answer") < 0;
		printf("%d\n", getpid());
		fflush(stdout);
		bind(listener, &(struct sockaddr){AF_UNIX}, sizeof(sa_family_t));
		listen(listener, 1);
		pause();
	C
	configure_weekly
	printf '%s\n' '[train]' "start = exec ./prog serve >>'$PWD/servers'" '[verify]' 'rounds = 5' >>slicer.conf
	touch servers
}

no_server_runs() {
	local id
	while read -r id; do
		[ ! -e "/proc/$id" ] || return
	done <servers
}

is_whole() {
	live_is /bin/true || [[ $(live/prog) == answer* ]] || return
	[ ! -s layout.db ] || [ "$(sql 'PRAGMA integrity_check')" = ok ]
}

# Kills the job as soon as STAGE is seen. A short stage can be missed, which fails.
kill_at() {
	"$SLICER" run --deploy 3>&- &
	bash -c '
		while [[ -e /proc/$1/exe ]]; do
			read -r child _ <"/proc/$1/task/$1/children"
			read -r name <"/proc/$child/comm" && [[ $name == "${2::15}" ]] && sleep "$3" && kill -KILL "$1" && exit
		done 2>/dev/null
		exit 1' - "$!" "slicer $1" "$2"
}

@test "killed in any stage, it leaves everything whole and the next run succeeds" {
	configure_server
	for stage in "${stages[@]}"; do
		echo "killing in $stage"
		delay=0
		[[ ! $stage =~ train|verify ]] || delay=0.08
		for try in {1..5}; do
			sed -i 's/"answer/&!/' src/main.c
			! kill_at "$stage" "$delay" || break
			((try < 5))
		done
		wait || true
		is_whole
		eventually no_server_runs
	done
	sed -i 's/"answer/&!/' src/main.c
	slicer run --deploy
	[ "$(live/prog)" = "$(.slicer/plain/prog)" ]
}

@test "a stage that runs past its limit is stopped with its server" {
	configure_server
	sed -i 's|^command = .*|command = test -z "$STALL" \|\| sleep 600; ./prog|' slicer.conf
	slicer instrument
	STALL=1 ends_as failed --deploy --time-limit 5
	jq -e '.stage == "train" and (.error | contains("time limit"))' result.json
	no_server_runs
	live_is /bin/true
	slicer run --deploy
}

@test "one run goes on at a time" {
	write_scattered_program </dev/null
	configure_weekly '[build]' "command = make && sleep 600"
	"$SLICER" run 3>&- &
	job=$!
	eventually test -e .slicer/plain/prog
	fails_with 1 'another slicer command' run
	kill "$job"
}

# Runs in a mount namespace of its own. The room grows until the job succeeds, so it runs out in stage after stage.
fill_disk() {
	local kib
	mount -t tmpfs -o size=2m tmpfs small
	cd small || return
	configure_server
	for ((kib = 2048; kib < 40000; kib += 700)); do
		mount -o "remount,size=${kib}k" "$PWD"
		slicer run --deploy --json >../result.json && break
		jq -r .stage ../result.json >>../failed-stages
		is_whole
		no_server_runs
	done
	[ "$(live/prog)" = answer ]
}

@test "on a full disk it fails cleanly, and succeeds once there is room" {
	need_root
	unshare -m true || skip 'there are no private mounts here'
	mkdir small
	export -f fill_disk configure_server write_scattered_program write_program configure_weekly slicer is_whole \
		live_is sql no_server_runs jq
	SLICER=$SLICER unshare -m bash -ec fill_disk
	uniq failed-stages
	(($(sort -u failed-stages | wc -l) >= 4))
}
