# shellcheck shell=bash
# What every script starts from: strict mode, the repository's root and diagnostics.

set -euo pipefail
shopt -s inherit_errexit nullglob

# shellcheck disable=SC2034 # read by the scripts that source this file
root=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../..")

note() {
	echo "${0##*/}: $*" >&2
}

die() {
	note "$@"
	exit 1
}

misuse() {
	note "$*; try --help"
	exit 2
}

# A script's opening comment is its help.
show_help() {
	sed -n '2,/^$/s/^# \?//p' "$0"
}

# logged FILE COMMAND...: keeps a noisy command's output in FILE, and shows the end of it on failure.
logged() {
	local log=$1
	shift
	"$@" >"$log" 2>&1 && return
	tail -n 20 "$log" >&2
	die "'$*' failed; its output is in $(realpath "$log")"
}
