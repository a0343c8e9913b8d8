# shellcheck shell=bash disable=SC2154 # workspace.sh describes the shared variables
# Checks that the usual tools treat an optimized build as they treat the plain one.

# Stops the server at its breakpoint, and records the stack as gdb and as backtrace() see it.
tools_record_stacks() {
	local probe=$SITE/backtrace.so folder=$results/$1

	gcc -D_GNU_SOURCE -shared -fPIC -o "$probe" "$root/bench/backtrace.c"
	process_serve warm-up "$folder/gdb.log" gdb -nx -batch \
		-ex "set environment LD_PRELOAD $probe" -ex 'handle SIGPIPE nostop' \
		-ex 'set print address off' -ex 'set print frame-arguments none' \
		-ex 'set print thread-events off' -ex 'set filename-display basename' \
		-ex "tbreak $server_breakpoint" \
		-ex run -ex backtrace -ex 'signal SIGPWR' --args "$folder/program" >"$folder/gdb.out"
	# The stacks come with the responses when the server answers on its standard output.
	sed -n '/^#[0-9]/p' "$folder"/gdb.{log,out} >"$folder/gdb-stack"
	sed -n 's/^frame //p' "$folder"/gdb.{log,out} | while read -r offset file; do
		# A server may have overwritten its own name, from which the loader takes the program's.
		[[ $file == *.so* ]] || file=$folder/program
		addr2line -fis -e "$file" "$offset"
	done >"$folder/libc-stack"
}

tools_check() {
	local folder=$results/$1 base=plain

	# With a profile the compiler makes other calls, so the stacks are held against that code before its layout.
	if [[ -d $folder/.slicer/guided ]]; then
		base=$1/guided
		mkdir -p "$results/$base"
		ln -sf "../.slicer/guided/$server_program" "$results/$base/program"
	fi
	tools_record_stacks "$base"
	tools_record_stacks "$1"
	report_same "$1: gdb's backtrace is $base's" {"$results/$base","$folder"}/gdb-stack
	report_same "$1: backtrace() gives $base's frames" {"$results/$base","$folder"}/libc-stack

	process_start "$folder/stripped.log" "$folder/stripped"
	server_send warm-up >/dev/null
	server_send test >"$folder/stripped-responses"
	process_stop
	report_same "$1: stripped, it gives plain's responses" \
		"$results/plain/responses" "$folder/stripped-responses"
}
