# shellcheck shell=bash disable=SC2034,SC2154
# Sets up one server's benchmark, and loads the code that bench/run and scripts/demo share.
#
# The caller may set:  work (absolute), source_tarball, train_log, test_log
# workspace_open sets: results  the folder that is kept, with a subfolder for each variant
#                      SITE     a temporary folder with the server's data; it may write to logs/
#                      PORT     a free loopback port
#                      server_* the variables and functions of bench/servers/NAME.sh

source "$root/scripts/lib/packages.sh"
source "$root/bench/lib/process.sh"
source "$root/bench/lib/variants.sh"
source "$root/bench/lib/measure.sh"
source "$root/bench/lib/report.sh"

work=${XDG_CACHE_HOME:-$HOME/.cache}/slicer-bench
source_tarball='' train_log='' test_log=''
workspace_packages=(gcc make pkg-config binutils valgrind iproute2 bzip2 xz-utils)

# Prints the absolute path of a file that the user named.
input_path() {
	[[ -f $1 && -r $1 ]] || die "cannot read '$1'"
	realpath -- "$1"
}

# Names the inputs, so that results are never reused for other ones.
workspace_fingerprint() {
	{
		[[ -z $source_tarball ]] || cat "$source_tarball"
		echo "$common_cflags"
		declare -f server_configure
		cat "$root/bench/pagemeter/pagemeter.c"
		server_describe
	} | sha256sum | cut -c1-8
}

workspace_open() {
	# shellcheck source=bench/servers/httpd.sh
	source "$root/bench/servers/$1.sh"
	packages_install "${workspace_packages[@]}" "${server_packages[@]}"

	# A server started by root runs as nobody, who cannot enter root's home or private TMPDIR.
	SITE=$(mktemp -d /tmp/slicer-site.XXXXXX)
	trap workspace_close EXIT
	chmod 755 "$SITE"
	mkdir "$SITE/logs"
	((EUID != 0)) || chown nobody "$SITE/logs"
	PORT=$(port_find_free)
	export SITE PORT
	server_prepare

	results=$work/$1-$(workspace_fingerprint)
	mkdir -p "$results"
	note "working in $results"
}

workspace_close() {
	process_kill
	rm -rf "$SITE"
}
