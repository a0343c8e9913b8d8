# shellcheck shell=bash disable=SC2034,SC2154 # server.sh describes what this file defines
# Apache httpd with loadable modules. The benchmark leaves it out, as the meter follows one file.

source "$root/bench/servers/httpd.sh"

server_arguments=(-C "Include $SITE/modules.conf" "${server_arguments[@]}")

server_configure() {
	./configure --enable-mods-shared=most --with-mpm=prefork CFLAGS="$1" LDFLAGS="$2"
}

# Apache expands PWD, so each build loads the modules of its own tree.
server_prepare() {
	local module
	http_prepare
	for module in aaa/authz_core arch/unix/unixd filters/{deflate,filter} generators/autoindex http/mime \
		loggers/log_config mappers/{dir,rewrite} metadata/{expires,headers,setenvif}; do
		echo "LoadModule ${module##*/}_module \"\${PWD}/modules/${module%/*}/.libs/mod_${module##*/}.so\""
	done >"$SITE/modules.conf"
}
