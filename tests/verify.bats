#!/usr/bin/env bats
# slicer verify: the answers of two builds, and their costs.
# shellcheck disable=SC2034,SC2154
load weekly

@test "a build that answers alike and faults less is a gain" {
	write_scattered_program <<<'puts("answer"); usleep(30000);'
	optimize src
	slicer verify --json >verdict
	jq -e '.result == "gain" and .answers == {compared: 1, different: 0, discounted: 0}' verdict
	jq -e '.figures | map(select(.name == "page_faults"))[0] | .optimized < .plain' verdict
	jq -e '.figures | map(select(.name == "cpu_ms"))[0] | .plain > 0 and .noise >= 0' verdict
}

@test "what varies between plain runs is discounted, and the rest of its line is not" {
	write_scattered_program <<<'printf("pid %d at %ld coin %d laid out %d\n", getpid(), time(NULL), getpid() / 3 % 2, argc > 1 && IS_LAID_OUT);'
	optimize src
	slicer verify --json | jq -e '.result == "gain" and .answers.discounted == 1'
	run -1 slicer verify -- ./prog tell
	[[ $output == *'different answer to the command'* ]]
	grep 'laid out 0' .slicer/logs/plain.answer
	grep 'laid out 1' .slicer/logs/optimized.answer
}

@test "a rare variation that falls on the first optimized runs is no difference" {
	write_scattered_program <<-C
		FILE *runs = fopen("$PWD/runs", "a");
		long run = ftell(runs);
		fputc('.', runs);
		printf("run %ld is %s\n", run, run < 6 && run % 2 ? "rare" : "usual");
	C
	optimize src
	rm runs
	slicer verify --rounds 5 --json | jq -e '.answers == {compared: 1, different: 0, discounted: 1}'
}

@test "a program that prints when it was built answers alike" {
	write_program <<<'int puts(const char *); int main(void) { return puts(__DATE__ __TIME__) < 0; }'
	optimize src --build 'sleep 1; make'
	slicer verify --rounds 5 --json | jq -e '.answers.different == 0'
}

@test "an optimized build that crashes is different" {
	write_scattered_program <<<'if (IS_LAID_OUT) abort();'
	optimize src
	run -1 --separate-stderr slicer verify --json
	jq -e '.result == "different" and (.error | contains("status 134"))' <<<"$output"
}

@test "a slower build is no gain, whatever else is better" {
	write_scattered_program <<<'while (IS_LAID_OUT && clock() < CLOCKS_PER_SEC / 20) {}'
	optimize src
	slicer verify --json | jq -e '.result == "no-gain" and any(.figures[]; .verdict == "better")'
}

@test "a server is verified with the held-out requests alone" {
	instrument_server
	log_request 'GET /N'
	awk '{ for (i = 0; i < 1000; i++) { line = $0; sub("N", i, line); print line } }' access.log >many.log
	mv many.log access.log
	replay
	sort -u <(grep ^request notes) >trained
	rm notes
	slicer build
	slicer verify --rounds 5 --json >verdict
	sort -u <(grep ^request notes) >verified
	jq -e ".held_out and .answers.different == 0 and .answers.compared == $(wc -l <verified)" verdict
	[ "$(sort -u trained verified | wc -l) $(cat trained verified | wc -l)" = '1000 1000' ]
	jq -e 'any(.figures[]; .name == "resident_code_kib")' verdict
}

# Optimizes the sample server after a sed script has changed it.
optimize_server() {
	use_program programs/server
	sed -i -e 's/^static int notes;/&\n#define IS_OPTIMIZED (!access("optimized", F_OK))/' -e "$1" src/main.c
	slicer instrument src
	port=$(free_port)
	url=http://127.0.0.1:$port start="exec ./prog $port '$PWD/notes'"
	log_request 'GET /private'
	replay
	slicer build
	touch .slicer/optimized/optimized
}

@test "a server's different header is found" {
	optimize_server '/ETag/{s/"1/"%d/; s/status)/status, IS_OPTIMIZED)/}'
	run -1 slicer verify --rounds 5
	[[ $output == *'request on line 1 '* && $output != *private* ]]
}

@test "a body that varies may have any length, but must be whole" {
	optimize_server '/ETag/c\
		int length = 9 + IS_OPTIMIZED, is_cut = IS_OPTIMIZED && strstr(head, "/cut");\
		dprintf(client, "HTTP/1.1 200 Fine\\r\\nContent-Length: %d\\r\\n\\r\\n%0*d", length, length - is_cut, getpid());\
		_exit(0);'
	slicer verify --rounds 5 --json | jq -e '.answers.different == 0'
	log_request 'GET /cut'
	run -1 slicer verify --rounds 5
	grep 'no whole answer' .slicer/logs/optimized.answer
}

@test "a server that crashes as it stops is different, unless the plain one does too" {
	optimize_server 's/signal(SIGCHLD, SIG_IGN);/& if (IS_OPTIMIZED) signal(SIGTERM, (sighandler_t)abort);/'
	run -1 slicer verify --rounds 5
	[[ $output == *'server crashed'* ]]
	touch .slicer/plain/optimized
	slicer verify --rounds 5
}

@test "verify names the step that is missing" {
	train_pages
	fails_with 1 'slicer build' verify
	slicer build
	fails_with 1 'plain build fails' verify -- false
	echo >>src/main.c
	slicer mine
	fails_with 1 'different sources' verify
}
