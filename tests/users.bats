#!/usr/bin/env bats
# Slicer needs no privilege, and protects the source with whatever the system allows.
# shellcheck disable=SC2016
load checks

# The user works in a folder of its own, with a copy of Slicer: bats's folders and the checkout may be private.
setup() {
	unset MAKEFLAGS MAKELEVEL MFLAGS XDG_CACHE_HOME
	home=$(mktemp -d)
	cd "$home" || return
	cp -r "${SLICER%/*}" "${SLICER%/*}/../lib" .
	wrappers=(env HOME="$home")
	((EUID)) || wrappers+=(setpriv --reuid=65534 --regid=65534 --clear-groups)
	write_small_program
}

teardown() { rm -rf "$home"; }

slicer() {
	((EUID)) || chown -R 65534:65534 "$home"
	"${wrappers[@]}" bin/slicer "$@"
}

# Makes a system call fail for Slicer and whatever it starts.
forbid() {
	cc -DFORBIDDEN="SYS_$1" -o "forbid-$1" "$ROOT/tests/programs/forbid/main.c"
	wrappers+=("./forbid-$1")
}

name_own_path() { printf 'prog:\n\t$(CC) -o %s/prog main.c\n' "$PWD/src" >src/Makefile; }

@test "an ordinary user's copy is mounted over the source" {
	"${wrappers[@]}" unshare -Urm true || skip 'this system has no user namespaces'
	name_own_path
	optimize src --build 'make && id -u >user'
	[ ! -e src/prog ]
	[ "$(<.slicer/optimized/user)" = "$("${wrappers[@]}" id -u)" ]
}

@test "without namespaces, the copy is built at its own path" {
	forbid unshare
	optimize src --build 'make && pwd >folder'
	[ "$(<.slicer/optimized/folder)" = "$PWD/.slicer/optimized" ]
	readelf --debug-dump=info .slicer/optimized/prog | grep -q "comp_dir.*$PWD/src$"
}

@test "without namespaces, the state may lie inside the source" {
	forbid unshare
	mv src/* .
	optimize .
	[ ! -e prog ]
}

@test "without namespaces, a build that would write to the source fails" {
	forbid unshare
	name_own_path
	run -1 slicer instrument src
	[[ $output == *"names the source's own path"* ]]
	[ ! -e src/prog ]
}

@test "without Landlock too, only a tree that names its own path is refused" {
	forbid unshare
	forbid landlock_create_ruleset
	optimize src
	name_own_path
	fails_with 1 "names the source's own path" instrument src
	[ ! -e src/prog ]
}
