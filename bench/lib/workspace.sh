# shellcheck shell=bash disable=SC2034,SC2154
# Sets up one server's benchmark, and loads the code that bench/run, scripts/demo and
# scripts/servers share.
#
# The caller may set:  work (absolute), source_tarball, train_log, test_log
# workspace_open sets: results  the folder that is kept, with a subfolder for each variant
#                      SITE     a temporary folder with the server's data; it may write to logs/
#                      PORT     a free loopback port
#                      server_* the variables and functions of bench/servers/NAME.sh; see server.sh
#                      recipe_digest, workload_digest  name the inputs of the builds and of the runs

source "$root/scripts/lib/packages.sh"
source "$root/bench/lib/process.sh"
source "$root/bench/lib/variants.sh"
source "$root/bench/lib/slicer.sh"
source "$root/bench/lib/kernel.sh"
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

# Results are never reused for other inputs. There are two digests, so that builds outlive a workload.
workspace_digest_inputs() {
	recipe_digest=$({
		[[ -z $source_tarball ]] || cat "$source_tarball"
		echo "$common_cflags"
		declare -f server_configure
	} | sha256sum)
	workload_digest=$(server_describe | cat "$root/bench/pagemeter/pagemeter.c" - | sha256sum)
}

workspace_open() {
	packages_install "${workspace_packages[@]}"
	mkdir -p "$work/$1"
	results=$(realpath "$work/$1")
	note "working in $results"

	# A server started by root runs as nobody, who cannot enter root's home or private TMPDIR.
	SITE=$(mktemp -d /tmp/slicer-site.XXXXXX)
	trap workspace_close EXIT
	chmod 755 "$SITE"
	mkdir "$SITE/logs"
	((EUID != 0)) || chown nobody "$SITE/logs"
	PORT=$(port_find_free)
	export SITE PORT

	source "$root/bench/lib/server.sh"
	# shellcheck source=bench/servers/httpd.sh
	source "$(find "$root/bench/servers" -name "$1.sh")"
	packages_install "${server_packages[@]}"
	server_prepare
	workspace_digest_inputs
}

workspace_close() {
	process_kill
	rm -rf "$SITE"
}
