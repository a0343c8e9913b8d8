# shellcheck shell=bash disable=SC2154 # workspace.sh describes the shared variables
# The workload of every database: commands that bench/mix/$mix_name.awk draws, $mix_count times a part.
# The command in mix_client sends those on its standard input and prints the replies.

mix_draw() {
	awk -v seed="$1" -v count="$2" -f "$root/bench/lib/random.awk" -f "$root/bench/mix/$mix_name.awk"
}

server_prepare() {
	mix_draw 19991231 $((mix_count / 20)) >"$SITE/warm-up.commands"
	mix_draw 19700101 "$mix_count" >"$SITE/train.commands"
	mix_draw 20380119 "$mix_count" >"$SITE/test.commands"
}

mix_describe() {
	echo "${server_arguments[*]}" | sed "s|$SITE||g; s|$PORT||"
	cat "$SITE"/*.commands
}

server_send() {
	"${mix_client[@]}" <"$SITE/$1.commands"
}

server_train_slicer() {
	# shellcheck disable=SC2016 # the inner shell expands these
	slicer record --start "$1" -- sh -c '"$@" <"$SITE/train.commands" >/dev/null' sh "${mix_client[@]}"
}
