# Steps and checks that several topics share.
load common

# fails_with STATUS TEXT ARGUMENT...: slicer exits with STATUS, names TEXT on stderr and prints no result.
fails_with() {
	run --separate-stderr "-$1" slicer "${@:3}"
	# shellcheck disable=SC2154
	echo "$stderr"
	[[ $stderr == slicer:*"$2"* ]] || return
	[ -z "$output" ]
}

# Further arguments go to `slicer instrument`.
instrument_program() {
	use_program "programs/$1"
	slicer instrument src "${@:2}"
}

# Arguments go to `slicer instrument`.
train_pages() {
	instrument_program pages "$@"
	slicer record -- ./prog
}

# Takes the program ./prog through every step. Arguments go to `slicer instrument`.
optimize() {
	slicer instrument "$@"
	slicer record -- ./prog
	slicer build
	is_laid_out .slicer/optimized/prog main
}

need_root() { ((EUID == 0)) || skip 'only root can change its user'; }

# Sets $url, $start (a command for --start) and $notes (the file that the sample server writes).
instrument_server() {
	instrument_program server
	port=$(free_port)
	url=http://127.0.0.1:$port notes=$PWD/notes
	start="./prog $port '$notes'"
}

# log_request 'METHOD TARGET' [STATUS]: adds a line to access.log.
log_request() {
	printf '192.0.2.7 - - [01/Jan/2024:00:00:00 +0000] "%s HTTP/1.1" %s 10 "-" "Sample/1.0"\n' \
		"$1" "${2:-200}" >>access.log
}

replay() { slicer replay access.log --url "$url" --start "$start" "$@"; }
