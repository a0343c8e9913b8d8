# What the tests of `slicer verify` and `slicer run` share.
load checks

# Writes a program whose 24 hot functions lie 64 KiB apart, so that a layout has something to gain. Standard input
# is the rest of main().
write_scattered_program() {
	{
		cat <<-'C'
			#include <stdio.h>
			#include <stdlib.h>
			#include <sys/socket.h>
			#include <time.h>
			#include <unistd.h>
			#define SIZED(name, bytes) __attribute__((noipa)) void name(void) { __asm__ volatile(".fill " #bytes ", 1, 0x90"); }
			#define PAIR(n) SIZED(hot_##n, 600) SIZED(other_##n, 600) SIZED(cold_##n, 65000)
			#define HOT(n) hot_##n();
			#define OTHER(n) other_##n();
			#define FOUR(X, n) X(n##0) X(n##1) X(n##2) X(n##3)
			#define EACH(X) FOUR(X, 1) FOUR(X, 2) FOUR(X, 3) FOUR(X, 4) FOUR(X, 5) FOUR(X, 6)
			#define IS_LAID_OUT (labs((char *)hot_11 - (char *)hot_62) < 200000)
			EACH(PAIR)
			int main(int argc, char **argv)
			{
				for (int i = 0; i < 50; i++)
					if (getenv("OTHER")) { EACH(OTHER) } else { EACH(HOT) }
		C
		cat
		echo '}'
	} | write_program -fno-toplevel-reorder
}

# Writes slicer.conf for src/, and installs an original as live/prog. Arguments are further lines.
configure_weekly() {
	mkdir -p live
	[ -e live/prog ] || cp /bin/true live/prog
	printf '%s\n' '[build]' 'source = src' '[train]' 'command = exec ./prog' \
		'[deploy]' 'program = prog' 'target = live/prog' "$@" >slicer.conf
}

# ends_as RESULT [OPTION]...: runs the job, and leaves its result in result.json.
ends_as() {
	local status=0 expected=0
	[ "$1" != failed ] || expected=1
	slicer run --json "${@:2}" >result.json || status=$?
	cat result.json
	[ "$(jq -r .result result.json) $status" = "$1 $expected" ]
}

live_is() { cmp "$1" live/prog; }
