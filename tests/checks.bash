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

# Writes a program whose main() calls work() and never idle(). Arguments are added to CFLAGS.
write_small_program() {
	write_program "$@" <<-'C'
		__attribute__((noinline)) int idle(int n) { return n * 3; }
		__attribute__((noinline)) int work(int n) { return n - 1; }
		int main(int argc, char **argv) { return argc > 1 ? idle(argc) : work(argc); }
	C
}

# Checks by the symbol table that every executed function spans the fewest pages of the given size.
spans_fewest_pages() {
	local page=$1 address size name checked=0
	while read -r address size _ name; do
		echo "$name at $address"
		address=$((16#$address)) size=$((16#$size))
		(((address % page + size - 1) / page == (size - 1) / page)) || return
		is_laid_out .slicer/optimized/prog "$name" || return
		checked=$((checked + 1))
	done < <(nm -S .slicer/optimized/prog | grep -E ' (hot_[0-9]+|large|main)$')
	((checked == 14))
}
