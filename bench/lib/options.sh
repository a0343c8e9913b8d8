# shellcheck shell=bash disable=SC2034,SC2154 # workspace.sh describes the shared variables
# The command line that bench/run and scripts/servers have in common.

# options_parse OWN_OPTIONS ARGUMENT...: sets `servers`, which the caller limits with `server_files`.
# The caller's `take_option NAME VALUE` gets its own options, which it lists as getopt does.
options_parse() {
	local options name known
	mapfile -t known < <(basename -s .sh "${server_files[@]}")
	options=$(getopt -n "${0##*/}" -o '' -l "train:,test:,work:,redo:,help,$1" -- "${@:2}") || exit 2
	eval "set -- $options"
	while [[ $1 != -- ]]; do
		case $1 in
		--train) train_log=$(input_path "$2") ;;
		--test) test_log=$(input_path "$2") ;;
		--work) work=$(realpath -m -- "$2") ;;
		--redo) redo=$2 ;;
		--help) show_help && exit ;;
		*) take_option "$1" "$2" ;;
		esac
		shift 2
	done
	servers=("${@:2}")
	((${#servers[@]})) || servers=("${known[@]}")

	[[ $redo =~ ^(slicer|build|none|all)$ ]] || misuse "--redo cannot take '$redo'"
	[[ ${train_log:+given} == "${test_log:+given}" ]] || misuse "--train and --test go together"
	for name in "${servers[@]}"; do
		[[ " ${known[*]} " == *" $name "* ]] || misuse "there is no server '$name'"
	done
}
