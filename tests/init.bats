#!/usr/bin/env bats
# slicer init. Debian's Apache and nginx stand in for built trees, and listen on loopback.
# shellcheck disable=SC2016,SC2154
load checks

teardown() {
	stop_server
	[[ -z ${home:-} ]] || rm -rf "$home"
}

# log TARGET STATUS [BYTES]
log() { printf '192.0.2.7 - - [01/Jan/2024:00:00:00 +0000] "GET %s HTTP/1.1" %s %s\n' "$1" "$2" "${3:--}" >>access.log; }

setting() { sed -n "s/^$1 = //p" slicer.conf; }

make_nginx_tree() {
	mkdir -p src/src/core src/objs
	touch src/src/core/nginx.c
	ln -s /usr/sbin/nginx src/objs/nginx
}

# As ./configure leaves it with a bundled APR: shared modules, and a wrapper in the program's place.
make_httpd_tree() {
	mkdir -p src/{include,build,.libs,modules/all}
	touch src/include/httpd.h
	echo 'MPM_NAME = event' >src/build/config_vars.mk
	ln -s /usr/lib/apache2/modules src/modules/all/.libs
	ln -s /usr/sbin/apache2 src/.libs/httpd
	ln -s /bin/false src/httpd
}

# init SERVER [OPTION]...
init() {
	[[ -d src ]] || "make_$1_tree"
	slicer init --server "$1" src "${@:2}"
}

# Arguments are a command that executes its own. Apache signals its process group when it stops.
start_server() {
	url=$(setting url)
	env -C src setsid "$@" sh -c "exec $(setting start)" 3>&- &
	server=$!
	eventually ask /
}

stop_server() {
	[[ ${server:-} ]] || return 0
	kill "$server"
	wait "$server" || true
	server=''
}

# ask TARGET [OPTION]...: prints the status, and leaves the body in `body`.
ask() { curl -q --noproxy '*' -s -g --path-as-is -o body -w '%{http_code}' "${@:2}" "$url$1"; }

log_every_answer() {
	local status
	for status in 200 204 301 302 303 307 308 401 403 404 410 429 500 502 503; do
		log "/bare/$status" "$status" 500
		log "/slash/$status/" "$status" 500
		log "/both/$status" "$status" 500
		log "/both/$status/a.css" 200 500
	done
	log / 200 100
	log /slash/ 404
	log /bare 404
	log /bare/200/ 404
	log '/a%20b/%E8%22%24.png?c' 200 500
	log '/a%20b' 200 500
	log /odd/ 200 500
	log /odd/index.html/a 200 500
	log '/list/?C=N;O=A' 200
	log /range.pdf 206 500
	log /past.pdf 416
	log /cached.js 304
}

check_every_answer() {
	local target status header
	while read -r _ _ _ _ _ _ target _ status _; do
		case $status in
		206) header='Range: bytes=0-499' ;;
		304) header='If-None-Match: *' ;;
		416) header='Range: bytes=99999-' ;;
		*) header='Accept: */*' ;;
		esac
		[ "$(ask "$target" -H "$header")" = "$status" ] || { echo "$target is not $status" && return 1; }
	done <access.log
}

check_contents() {
	ask /page && [ "$(wc -c <body)" = 30000 ] || return
	ask /page -H 'Accept-Encoding: gzip' && (($(wc -c <body) < 12000)) || return
	ask /photo.JPG -H 'Accept-Encoding: gzip' && [ "$(wc -c <body)" = 30000 ] || return
	(($(gzip <body | wc -c) > 30000))
}

check_server() {
	log_every_answer
	log /page 200 30000
	log /photo.JPG 200 30000
	mkdir -m 700 $'a "b" \'c\' $(d) #e'
	mv access.log a\ *
	cd a\ * || return
	(umask 077 && init "$1" --log access.log)
	start_server
	check_every_answer
	check_contents
	[ "$(ss -Htln "sport = :${url##*:}" | awk '{ print $4 }')" = "${url#http://}" ]

	stop_server
	start_server
	(($(wc -l <.slicer/server/run/access.log) <= 1))
}

@test "Apache answers as the log did, from a private folder with an odd name" { check_server httpd; }

@test "nginx answers as the log did, from a private folder with an odd name" { check_server nginx; }

@test "an ordinary user can run both servers" {
	need_root
	home=$(mktemp -d)
	for name in httpd nginx; do
		mkdir "$home/$name"
		cd "$home/$name"
		log_every_answer
		init "$name" --log access.log
		chown -Rh 54321 "$home"
		start_server setpriv --reuid=54321 --regid=54321 --clear-groups
		check_every_answer
		stop_server
	done
}

@test "real documents are sent as they are, and never run, written or replaced" {
	mkdir -m 755 www
	printf '#!/bin/sh\necho\necho ran\n' >www/a.cgi
	echo '<!--#exec cmd="echo ran" -->' >www/a.shtml
	echo 'not a directive' >www/.htaccess
	chmod 755 www/a.* www/.htaccess
	log /new 200
	before=$(fingerprint www)
	for name in httpd nginx; do
		rm -rf src slicer.conf
		init "$name" --document-root www --log access.log
		start_server
		for file in a.cgi a.shtml; do
			[ "$(ask "/$file")" = 200 ]
			cmp body "www/$file"
		done
		[ "$(ask /.htaccess)" = 403 ]
		stop_server
	done
	fails_with 1 'remove the link' init --refresh
	[ "$(fingerprint www)" = "$before" ]
}

@test "a log makes only plain files, and only inside the root" {
	for target in /../../../out /%2e%2e/out /..%2f..%2fout /a%00b /a%0aInclude /.htaccess /a/%2Ehtaccess \
		"/$(printf 'x%.0s' {1..300})" "$(printf '/x%.0s' {1..40})" /a@answer/302; do
		log "$target" 200 10
	done
	log '/$(touch%20out);.cgi' 200 10
	init httpd --log access.log --json | jq -e '.stand_in | .unsafe_requests == 10 and .files == 1'
	[ "$(find .slicer/server/htdocs -mindepth 1 -printf '%y %m %P')" = 'f 644 $(touch out);.cgi' ]
	[ -z "$(find . -name out)" ]
	cmp .slicer/server/httpd.conf "$ROOT/templates/httpd.conf"
}

@test "--refresh remakes only the documents, and follows no link in the old ones" {
	log /old 200
	init nginx --log access.log
	echo '# mine' | tee -a slicer.conf >>.slicer/server/nginx.conf
	mkdir outside
	ln -s "$PWD/outside" .slicer/server/htdocs/new
	rm access.log
	log /new/a 200
	slicer init --refresh --server nginx --json | jq -e '.written == [] and .stand_in.files == 1'
	[ "$(find .slicer/server/htdocs outside -type f)" = .slicer/server/htdocs/new/a ]
	[ "$(cat slicer.conf .slicer/server/nginx.conf | grep -c '^# mine')" = 2 ]

	fails_with 1 missing.log init --refresh --log missing.log
	[ -f .slicer/server/htdocs/new/a ]
}

@test "neither slicer.conf nor the server's configuration is overwritten" {
	init nginx
	echo '# mine' | tee -a slicer.conf >>.slicer/server/nginx.conf
	fails_with 1 'never overwritten' init --server nginx src
	grep -q '^# mine' slicer.conf
	rm slicer.conf
	init nginx --json | jq -e '.written == ["slicer.conf"]'
	grep -q '^# mine' .slicer/server/nginx.conf
}

@test "a mistake is named, and leaves nothing behind" {
	make_nginx_tree
	fails_with 2 'say which server' init src
	fails_with 2 'httpd|nginx' init --server iis
	fails_with 1 "not the root of httpd's source" init --server httpd src
	fails_with 1 'not a folder' init --server nginx missing
	fails_with 1 'not a folder' init --server nginx src --document-root missing
	fails_with 1 missing.log init --server nginx src --log missing.log
	fails_with 1 'line break' init --server nginx src --log $'a\nstart = b'
	fails_with 1 'there is no .slicer/server' init --refresh
	[ ! -e slicer.conf ]
	[ ! -e .slicer ]
}

# build_command SERVER FILE...: what init chooses once the tree has these files too.
build_command() {
	rm -f slicer.conf
	[[ -d src ]] || "make_$1_tree"
	for file in "${@:2}"; do
		install -D /dev/null "src/$file"
	done
	init "$1" --json | jq -r .command
}

@test "the build command fits the tree" {
	[[ $(build_command httpd buildconf) == *'./buildconf --with-apr'*'./configure; } && make -j'* ]]
	[[ $(build_command httpd configure) == *'|| ./configure && make -j'* ]]
	[[ $(build_command httpd srclib/apr/configure) == *'|| ./configure --with-included-apr && make -j'* ]]
	[ "$(build_command httpd Makefile)" = 'make -j"$(nproc)"' ]
	rm -r src
	[[ $(build_command nginx configure) == *'|| ./configure && make -j'* ]]
	[[ $(build_command nginx auto/configure) == *'|| auto/configure && make -j'* ]]
	printf 'build:\n\t$(MAKE) -f out/Makefile\n' >src/Makefile
	[ "$(build_command nginx)" = 'make -j"$(nproc)"' ]
	[[ $(setting start) == *" 'out/nginx' "* ]]
}

@test "a source path that Apache's build cannot bear draws a warning" {
	make_httpd_tree
	mv src 'my src'
	run -0 slicer init --server httpd 'my src'
	[[ $output == *'move the source'* ]]
}

@test "nginx's configuration drops what the build lacks" {
	init nginx
	rm src/objs/nginx
	printf '#!/bin/sh\necho configure arguments: --without-http_gzip_module --without-http_proxy_module\n' |
		install /dev/stdin src/objs/nginx
	env -C src sh -c "$(setting start)"
	run -1 grep -E 'gzip|proxy' .slicer/server/run/nginx.conf
	grep -q fastcgi_temp_path .slicer/server/run/nginx.conf
}

@test "options are written to slicer.conf so that they read back the same" {
	write_small_program
	mv src $'it\'s #1'
	slicer init --server nginx $'it\'s #1' --build "'make' # all" --grain block --requests 5
	slicer instrument --json | jq -e --arg name $'/it\'s #1' '.grain == "block" and (.source | endswith($name))'
	[ "$(sql "SELECT value FROM setting WHERE name = 'command'")" = "'make' # all" ]

	rm slicer.conf
	log /a 200
	cp access.log $'a "b\' #c.log'
	slicer init --server nginx --log access.log --log $'a "b\' #c.log' --since 2020-01-01
	[ "$(slicer replay --dry-run)" = $'GET /a\nGET /a' ]
	[ "$(setting since)" = 2020-01-01 ]
}

@test "inside the source, the three commands need no options and the scratch folder is not copied" {
	use_program programs/server
	cd src
	log /a 200 10
	slicer init --server nginx . --build make --log access.log
	printf 'test -f "${0%%/*}/htdocs/a" && exec ./prog "$2" "${0%%/*}/notes"\n' >.slicer/server/start-nginx
	slicer instrument
	slicer replay --json | jq -e '.requests.matched == 1'
	slicer build
	[ -s .slicer/server/notes ]
	[ ! -e .slicer/optimized/.slicer ]
}
