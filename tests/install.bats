#!/usr/bin/env bats
# An installed Slicer needs nothing of its checkout.
# shellcheck disable=SC2016
load weekly

# Commits the working tree to a repository of its own, so that uncommitted changes are tested too.
clone_working_tree() {
	local git=(git --git-dir="$PWD/origin" --work-tree="$ROOT" -c user.name=test -c user.email=test@example.invalid)
	git init -q --bare origin
	"${git[@]}" add -A
	"${git[@]}" commit -q -m 'The working tree'
	git clone -q "file://$PWD/origin" checkout
}

# One build serves the package and every `make install`.
make_checkout() { make -s -C checkout BUILD=build/package "$@"; }

setup_file() {
	unset MAKEFLAGS MAKELEVEL MFLAGS
	cd "$BATS_FILE_TMPDIR" || return
	export FILES=$PWD
	clone_working_tree
	cp "$(checkout/scripts/package)" slicer.deb
	dpkg -x slicer.deb unpacked
	git -C checkout status --porcelain >leftovers

	(umask 077 && make_checkout install PREFIX="$PWD/the prefix")
	make_checkout install DESTDIR="$PWD/stage"
	cp -r stage uninstalled
	touch uninstalled/usr/local/bin/other
	make_checkout uninstall DESTDIR="$PWD/uninstalled"
	rm -rf checkout origin
}

# Runs the shipped cron line of the installation at PREFIX as cron would, but in this folder.
run_cron_line() {
	local file=$1/share/doc/slicer/examples/slicer.cron
	env -i HOME="$PWD" PATH="$1/bin:$(sed -n 's/^PATH=//p' "$file")" \
		sh -c "$(sed -n 's/^[0-9].* root cd [^ ]*/cd ./p' "$file")"
}

check_weekly_job() {
	write_scattered_program <<<'puts("answer");'
	configure_weekly
	run_cron_line "$1"
	is_laid_out live/prog main
	[ "$(live/prog)" = answer ]
}

man_page() { sed 's/\\f[BIR]//g; s/\\-/-/g' "$FILES/stage/usr/local/share/man/man1/slicer.1"; }

# completions WORD...: what is offered for the last word, given the words as bash splits them.
completions() {
	local COMP_WORDS=("$FILES/stage/usr/local/bin/slicer" "$@") COMP_CWORD=$# COMPREPLY
	# shellcheck source=/dev/null
	source "$FILES/stage/usr/local/share/bash-completion/completions/slicer"
	_slicer "${COMP_WORDS[0]}" "${COMP_WORDS[-1]#=}" "${COMP_WORDS[-2]}"
	echo "${COMPREPLY[*]}"
}

@test "the weekly job runs from a clone's installation, with the clone deleted" {
	check_weekly_job "$FILES/the prefix"
}

@test "the weekly job runs from the package" {
	check_weekly_job "$FILES/unpacked/usr"
}

@test "every user can read an installation, whatever the umask was" {
	run -0 find "$FILES/the prefix" ! -perm -o=r
	[ -z "$output" ]
}

@test "uninstall removes what install wrote under DESTDIR, and nothing else" {
	[ -x "$FILES/stage/usr/local/bin/slicer" ]
	[ "$(find "$FILES/uninstalled" ! -type d -printf %P)" = usr/local/bin/other ]
}

@test "the package has the program's version, and needs a compiler but no shared libbfd" {
	[ "slicer $(dpkg -f "$FILES/slicer.deb" Version)" = "$(slicer --version)" ]
	run -0 dpkg -f "$FILES/slicer.deb" Depends
	[[ $output == *libsqlite3* && $output == *'gcc | clang'* && $output != *binutils* ]]
}

@test "the package schedules nothing" {
	[ "$(ls "$FILES/unpacked")" = usr ]
	[ "$(dpkg --ctrl-tarfile "$FILES/slicer.deb" | tar t | xargs)" = './ ./control ./md5sums' ]
}

@test "building the package leaves the checkout clean" {
	diff /dev/null "$FILES/leftovers"
}

@test "the package's build dependencies are those of the scripts" {
	# shellcheck source=/dev/null
	source "$ROOT/scripts/lib/packages.sh"
	# shellcheck disable=SC2154
	for package in "${build_packages[@]}"; do
		[[ $package == @(gcc|make) ]] || grep -Eq " $package(,|$)" "$ROOT/debian/control"
	done
}

@test "the man page has every command and option" {
	man_page >page
	for command in $(slicer --help | awk '/^  [a-z]/ { print $1 }'); do
		sed -n "/^.SH OPTIONS/,/^.SH/p; /^.SS slicer $command /,/^.S[HS]/p" page >section
		grep -q "^.SS slicer $command " section
		for option in $(slicer "$command" --help | grep -Eo '^  (-., )?--[^ ]+'); do
			grep -qF -- "$option" section
		done
	done
}

@test "the man page names the keys that slicer.conf takes" {
	man_page | sed -n '/^.SH SETTINGS/,/^.SH/p' >page
	mapfile -t sections < <(grep '^\[' page)
	((${#sections[@]} >= 3))
	for section in "${sections[@]}"; do
		printf '%s\nnonsense = 1\n' "$section" >slicer.conf
		keys=$(sed -n "/^\\$section/,/^\./s/^\([a-z][^ ,]*\).*/\1/p" page | xargs)
		run -2 slicer mine
		[[ $output == *"which takes ${keys// /, }" ]]
	done
}

@test "completion offers commands, a command's own options and their choices" {
	[ "$(completions ins)" = instrument ]
	[ "$(completions instrument --gr)" = --grain ]
	[ "$(completions mine --gr)" = '' ]
	[ "$(completions instrument --grain '')" = 'function block' ]
	[ "$(completions instrument --grain =)" = 'function block' ]
	[ "$(completions instrument --grain = b)" = block ]
}

@test "completion leaves file names, and a recorded program's options, to the shell" {
	[ "$(completions replay acc)" = '' ]
	[ "$(completions mine --layout '')" = '' ]
	[ "$(completions record -- ./prog --j)" = '' ]
}
