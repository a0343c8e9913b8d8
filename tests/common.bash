# Loaded by every end-to-end test. Each test runs in a folder of its own.
bats_require_minimum_version 1.5.0

ROOT=$(cd "$BATS_TEST_DIRNAME/.." && pwd)
SLICER=$(readlink -f "${SLICER:-$ROOT/build/slicer}")

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	# A make that started the tests must not lend its settings to the builds under test.
	unset MAKEFLAGS MAKELEVEL MFLAGS
}

slicer() { "$SLICER" "$@"; }

sql() { sqlite3 layout.db "$1"; }

# Copies a sample program to src/.
use_program() { cp -r "$ROOT/tests/$1" src; }

# Writes standard input to src/main.c, with a makefile that builds it into ./prog.
write_program() {
	mkdir -p src
	cat >src/main.c
	# shellcheck disable=SC2016
	printf 'CFLAGS = -O2 -g %s\nprog: main.o\n\t$(CC) $(CFLAGS) $(LDFLAGS) -o $@ main.o\n' "$*" >src/Makefile
}

calls_of() { sql "SELECT sum(calls) FROM function_heat WHERE symbol = '$1'"; }

tier_of() { sql "SELECT tier FROM layout WHERE symbol = '$1'"; }

# The names, modes and contents of a tree, as one line.
fingerprint() { (cd "$1" && find . -printf '%p %m %T@\n' -type f -exec cksum {} + | sort | cksum); }

# Succeeds if FILE has SYMBOL in the section .text.slicer.
is_laid_out() { objdump -t "$1" | grep -Eq "\.text\.slicer\s.*\s$2$"; }

free_port() {
	local port
	for _ in {1..100}; do
		port=$((20000 + SRANDOM % 10000))
		grep -qi "$(printf ':%04X ' "$port")" /proc/net/tcp /proc/net/tcp6 || break
	done
	echo "$port"
}

# Waits, for ten seconds at most, until a command succeeds.
eventually() {
	for _ in {1..200}; do
		"$@" && return
		sleep 0.05
	done
	return 1
}

# Trains a copy of tests/cases/NAME on its common paths, then checks every build on its rare paths too.
# Further arguments go to `slicer instrument`.
check_case() {
	local name=$1 tree
	shift
	echo "case $name"
	mkdir "$name" && cd "$name" || return
	use_program "cases/$name"
	slicer instrument src --json "$@" | jq -e '.unchanged == [] and .functions > 0'
	slicer record -- ./prog train
	slicer build --json | jq -e '.unchanged == []'
	for tree in plain traced optimized; do
		(cd ".slicer/$tree" && ./prog) | cmp - src/expected.txt
	done
	# The rare paths must also hold while tracers are recording.
	slicer record -- sh -c './prog | cmp - expected.txt'
	readelf -SW .slicer/optimized/prog | grep -q ' \.text\.slicer '
	[ "$(sql "SELECT count(*) FROM layout WHERE tier = 'serving' AND symbol = 'main'")" = 1 ]
	[[ $* == *block* ]] || check_split_build
	cd ..
}

check_split_build() {
	slicer build --split source --json | jq -e '.unchanged == []'
	(cd .slicer/optimized && ./prog) | cmp - src/expected.txt
	is_laid_out .slicer/optimized/prog main
}

# jq 1.6 passes an empty input even with -e, so a slicer that failed earlier in a pipeline would go unseen.
jq() { (set -o pipefail && command jq "$@" | grep ''); }
