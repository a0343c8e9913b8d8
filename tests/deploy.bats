#!/usr/bin/env bats
# slicer deploy, rollback and status.
# shellcheck disable=SC2016,SC2154
load checks

teardown() {
	[ ! -f server.pid ] || xargs kill <server.pid || true
}

# Further arguments are lines for the section [deploy].
configure() { printf '%s\n' '[deploy]' 'program = prog' 'target = live/bin/prog' 'health-wait = 0' "$@" >slicer.conf; }

# Builds version $1 of a program that prints it.
build_version() {
	write_program <<<"int puts(const char *); int main(void) { puts(\"$1\"); }"
	optimize src
}

install_script() { mkdir -p live/bin && rm -f live/bin/prog && printf '#!/bin/sh\necho %s\n' "$1" >live/bin/prog && chmod 755 live/bin/prog; }

prepare() {
	install_script original
	configure "$@"
	build_version 1
}

prints() { [ "$(live/bin/prog)" = "$1" ]; }

is_tidy() { [ -z "$(find live -name '.*' -o -type l)" ]; }

has_trouble() {
	run -1 slicer status --json "${@:2}"
	jq -e --arg kind "$1" '.ok == false and [.problems[].kind] == [$kind]' <<<"$output"
}

# A program and a library that print "old old" as installed under live/, and "new new" as built.
prepare_with_module() {
	mkdir src
	echo 'const char *version(void) { return VERSION; }' >src/module.c
	cat >src/main.c <<-'C'
		#include <stdio.h>
		const char *version(void);
		int main(void) { printf("%s %s\n", VERSION, version()); }
	C
	cat >src/Makefile <<-'MAKE'
		.RECIPEPREFIX = >
		VERSION = new
		CFLAGS = -O2 -fPIC -DVERSION='"$(VERSION)"'
		prog: main.o libmodule.so
		> $(CC) -o $@ main.o -L. -lmodule -Wl,-rpath,'$$ORIGIN:$$ORIGIN/../lib'
		libmodule.so: module.o
		> $(CC) -shared -o $@ module.o
		install: prog
		> install -D prog $(DESTDIR)/bin/prog
		> install -D libmodule.so $(DESTDIR)/lib/libmodule.so
		> echo $(VERSION) >$(DESTDIR)/lib/settings
	MAKE
	cp -r src old
	make -C old install VERSION=old DESTDIR="$PWD/live"
	configure "$@"
	optimize src
}

@test "a program and a target are enough, and the owner, mode and capabilities stay" {
	need_root
	prepare
	chown 12:34 live/bin/prog
	chmod 2751 live/bin/prog
	setcap cap_net_bind_service=ep live/bin/prog
	run -0 slicer deploy
	[[ $output == *'has not been verified'*'Deployed optimized-'* ]]
	cmp live/bin/prog .slicer/optimized/prog
	[ "$(stat -c '%u:%g %a %h' live/bin/prog)" = '12:34 2751 1' ]
	getcap live/bin/prog | grep -q cap_net_bind_service=ep
	is_tidy
	slicer deploy --json | jq -e '.result == "unchanged"'
	slicer status --json | jq -e '.ok and .steps_back == 1'
}

@test "a target that is a link stays one, and a missing one is refused" {
	prepare
	mv live/bin/prog live/bin/real
	fails_with 1 'is missing' deploy
	ln -s real live/bin/prog
	slicer deploy
	[ -L live/bin/prog ]
	cmp live/bin/real .slicer/optimized/prog
}

@test "a failed health check puts the old files back, reloads again, and bars nothing" {
	prepare_with_module 'reload = live/bin/prog >>reloads' 'health = live/bin/prog | grep old'
	fails_with 1 'rolled back to original-' deploy
	[ "$(cat reloads)" = $'new new\nold old' ]
	is_tidy
	jq -e '.barred == []' .slicer/releases/ledger.json
	slicer status
}

@test "the health command is tried again until it passes" {
	prepare 'health = echo >>tries; test $(wc -l <tries) = 3'
	slicer deploy --health-wait 1h
	prints 1
}

@test "a server that reload started outlives the time limit, and holds no lock or pipe" {
	prepare
	run -1 slicer deploy --command-timeout 1 \
		--reload 'test -f server.pid || sh -c "echo \$\$ >server.pid; exec sleep 600"'
	[[ $output == *'did not end within 1s'* ]]
	prints original
	kill -0 "$(cat server.pid)"
	[ "$(cd "/proc/$(cat server.pid)/fd" && echo *)" = '0 1 2' ]
}

@test "rollback goes step by step to the original, without the database or the project's lock" {
	prepare 'reload = live/bin/prog >>reloads'
	fails_with 1 'nothing to roll back' rollback
	slicer deploy
	build_version 2
	slicer deploy
	mv layout.db away.db
	flock .slicer/lock "$SLICER" rollback
	slicer rollback --json | jq -e '.release | startswith("original-")'
	[ "$(xargs <reloads)" = '1 2 1 original' ]
	fails_with 1 'nothing to roll back' rollback
	jq -e '.barred | length == 2' .slicer/releases/ledger.json
	mv away.db layout.db
	slicer deploy
	jq -e '.barred | length == 1' .slicer/releases/ledger.json
}

@test "a rollback stands even if the server stays unwell" {
	prepare
	slicer deploy
	fails_with 1 'are live again, but the health command failed' rollback --health false
	prints original
}

@test "old releases are pruned, but never the original or what someone else installed" {
	prepare
	slicer deploy
	install_script upgraded
	has_trouble replaced
	slicer deploy
	slicer rollback
	prints upgraded
	for version in 2 3 4 5 6 7; do
		echo "$version" >src/version
		slicer instrument src
		slicer deploy --plain
	done
	[ "$(find .slicer/releases -name 'plain-*' -o -name 'optimized-*' | wc -l)" = 5 ]
	install_script patched
	slicer rollback --original
	prints original
	grep -rq upgraded .slicer/releases/found-*
	grep -rq patched .slicer/releases/found-*
}

@test "a build with no gain, or older than the source, is refused" {
	prepare
	echo '{"result": "no-gain"}' >.slicer/records/optimized/verdict.json
	fails_with 1 no-gain deploy
	slicer deploy --plain
	cmp live/bin/prog .slicer/plain/prog
	slicer deploy --force
	is_laid_out live/bin/prog main
	echo >>src/main.c
	fails_with 1 'older than the source' deploy --force
}

@test "a run path into the source, and a traced file, are refused" {
	prepare
	cp .slicer/traced/prog .slicer/optimized/prog
	fails_with 1 'has tracers' deploy
	write_small_program "-Wl,-rpath,/usr/lib:$PWD/src/lib"
	optimize src
	fails_with 1 'leads into a build tree' deploy
	prints original
}

@test "installed modules go with the program, and settings do not" {
	prepare_with_module
	slicer deploy --json | jq -e '.files | length == 2'
	prints 'new new'
	is_laid_out live/lib/libmodule.so version
	[ "$(cat live/lib/settings)" = old ]
	slicer rollback
	prints 'old old'
	is_tidy
}

@test "modules can be named, and one that joins later is rolled back too" {
	prepare_with_module 'install = true'
	slicer deploy
	prints 'new old'
	configure 'install = true' 'modules = live/lib/*'
	slicer deploy
	prints 'new new'
	slicer rollback
	prints 'new old'
	slicer rollback
	prints 'old old'
}

@test "the install step cannot write outside DESTDIR, or drop the layout" {
	prepare "install = cp prog '$PWD/live/bin/prog'; touch stray; false"
	fails_with 1 'install step failed' deploy
	prints original
	[ ! -e src/stray ]
	configure 'install = cc -o "$DESTDIR/prog" main.o'
	fails_with 1 'without the layout' deploy
}

@test "libtool's wrapper is refused, and its relink at install time keeps the layout" {
	mkdir src
	echo 'int base(void) { return 0; }' >src/base.c
	echo 'int base(void); int upper(void) { return base(); }' >src/upper.c
	echo 'int upper(void); int main(void) { return upper(); }' >src/main.c
	echo 'AC_INIT([prog], [1]) AM_INIT_AUTOMAKE([foreign]) LT_INIT([disable-static])
		AC_CONFIG_FILES([Makefile]) AC_OUTPUT' >src/configure.ac
	printf '%s\n' 'lib_LTLIBRARIES = libbase.la libupper.la' 'bin_PROGRAMS = prog' 'prog_SOURCES = main.c' \
		'libbase_la_SOURCES = base.c' 'libupper_la_SOURCES = upper.c' 'libupper_la_LIBADD = libbase.la' \
		'prog_LDADD = libupper.la' >src/Makefile.am
	(cd src && autoreconf -i && ./configure --prefix="$BATS_TEST_TMPDIR/live" && make install && make clean)
	slicer instrument src
	slicer record -- ./prog
	slicer build
	configure 'install = true'
	fails_with 1 'libtool wrapper' deploy
	configure
	slicer deploy
	grep -q relinking .slicer/logs/install.log
	is_laid_out live/lib/libupper.so upper
	live/bin/prog
}

# interrupt FAULT N COMMAND: makes COMMAND's Nth rename fail or kills it there. Fails if it has fewer.
interrupt() {
	ASAN_OPTIONS=detect_leaks=0 strace -o calls -e trace=/^rename -e "inject=/^rename:$1:when=$2" \
		"$SLICER" "$3" || true
	grep -Eq 'INJECTED|killed by' calls
}

@test "killed or out of room at any rename, the files match, and the next command finishes" {
	prepare_with_module
	slicer deploy
	slicer rollback
	for fault in signal=KILL error=ENOSPC; do
		for ((call = 1; ; call++)); do
			interrupt "$fault" "$call" deploy || break
			prints 'old old' || prints 'new new'
			[ ! -L live/bin/prog ] || has_trouble interrupted
			slicer deploy
			prints 'new new'
			is_tidy
			interrupt "$fault" "$call" rollback || continue
			prints 'old old' || prints 'new new'
			slicer rollback
			prints 'old old'
			is_tidy
		done
		((call > 7))
		slicer rollback
	done
}

@test "a deployment killed before its health check is checked by the next, or rolled back" {
	prepare 'health = live/bin/prog | grep original'
	run -137 slicer deploy --reload 'kill -KILL $PPID'
	has_trouble interrupted
	fails_with 1 'rolled back' deploy
	prints original
	run -137 slicer deploy --reload 'kill -KILL $PPID'
	slicer rollback
	prints original
	slicer status
}

@test "a full or read-only folder leaves the live program whole" {
	need_root
	prepare
	export SLICER
	unshare -m bash -ec 'cp live/bin/prog .; mount -t tmpfs -o size=8k tmpfs live/bin; cp prog live/bin
		"$SLICER" deploy 2>&1 | grep "No space left"
		mount -o remount,ro live/bin
		"$SLICER" deploy 2>&1 | grep "Read-only"
		test "$(live/bin/prog) $(ls -A live/bin)" = "original prog"'
}

@test "status tells of a failed or overdue run, and writes nothing" {
	slicer status --json | jq -e '.ok and .live == null and .last_run == null'
	has_trouble overdue --max-age 8d
	[ ! -e .slicer ]
	mkdir .slicer
	echo "[{\"result\": \"failed\", \"error\": \"no logs\", \"finished_at\": $EPOCHSECONDS}]" >.slicer/history.json
	has_trouble failed --max-age 8d
	run -1 slicer status
	[[ $output == *'the last run failed: no logs'* ]]
	echo '[{"result": "staged", "finished_at": 1000}]' >.slicer/history.json
	slicer status
	has_trouble overdue --max-age 8d
}
