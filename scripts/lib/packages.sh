# shellcheck shell=bash
# Installs the Debian packages that a script needs and the machine lacks.

# shellcheck disable=SC2034 # read by the scripts that source this file
build_packages=(gcc make pkg-config flex bison libglib2.0-dev libsqlite3-dev libcurl4-openssl-dev
	zlib1g-dev libzstd-dev libxxhash-dev libjansson-dev binutils-dev libiberty-dev)

packages_install() {
	local package tool stubs missing=() apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq)

	for package; do
		[[ $(dpkg-query -Wf '${db:Status-Status}\n' "$package" 2>/dev/null) =~ (^|$'\n')installed ]] ||
			missing+=("$package")
	done
	((${#missing[@]})) || return 0

	note "installing ${missing[*]}"
	((EUID == 0)) || apt=(sudo "${apt[@]}")
	"${apt[@]}" update >&2
	# A server's package would start it on every address, now and at each boot, through these tools.
	stubs=$(mktemp -d)
	for tool in invoke-rc.d update-rc.d deb-systemd-invoke deb-systemd-helper; do
		ln -s /bin/true "$stubs/$tool"
	done
	"${apt[@]}" -o "DPkg::Path=$stubs:/usr/sbin:/usr/bin:/sbin:/bin" install -y --no-install-recommends \
		"${missing[@]}" >&2
	rm -r "$stubs"
}
