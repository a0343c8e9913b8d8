# Bash completion for slicer. Commands, options and choices are read from the program's own help.

_slicer_commands() { "$1" --help | awk '/^  [a-z]/ { print $1 }'; }

# Prints a command's options as --NAME or --NAME=PLACEHOLDER.
_slicer_options() { "$1" "$2" --help 2>/dev/null | sed -En 's/^  (-., )?(--[^ ]+).*/\2/p'; }

_slicer_offer() { mapfile -t COMPREPLY < <(compgen -W "$1" -- "$2"); }

# Where nothing is offered, bash completes file names.
_slicer() {
	local program=${1/#\~\//$HOME/} word=$2 previous=$3 options placeholder
	COMPREPLY=()
	if ((COMP_CWORD == 1)); then
		_slicer_offer "$(_slicer_commands "$program") --help --version" "$word"
		return
	fi
	# What follows "--" belongs to the program that is recorded.
	[[ " ${COMP_WORDS[*]:0:COMP_CWORD} " != *' -- '* ]] || return 0
	# Bash makes a word of the "=" in --NAME=VALUE.
	[[ $previous != = ]] || previous=${COMP_WORDS[COMP_CWORD - 2]}

	options=$(_slicer_options "$program" "${COMP_WORDS[1]}")
	placeholder=$(awk -F = -v option="$previous" '$1 == option { print $2 }' <<<"$options")
	if [[ $placeholder == [a-z]*'|'* ]]; then
		_slicer_offer "${placeholder//|/ }" "$word"
	elif [[ -z $placeholder && $word == -* ]]; then
		_slicer_offer "$(cut -d = -f 1 <<<"$options")" "$word"
	fi
}

complete -o default -F _slicer slicer
