/* Preloaded into a server, prints the stack that backtrace() sees when SIGPWR arrives. The debugger
 * sends that signal at a breakpoint, so two builds are compared at the same place. */
#include <dlfcn.h>
#include <execinfo.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

/* The stack starts with the handler and the kernel's trampoline, then the interrupted function. */
enum { MAX_FRAMES = 128, INTERRUPTED_FRAME = 2 };

/* A copy of standard output, which servers redirect. */
static int output;

/* Prints each frame's file and its offset there, for addr2line to name. */
static void print_stack(int signal_number)
{
	void *frames[MAX_FRAMES];
	int count = backtrace(frames, MAX_FRAMES);

	for (int i = INTERRUPTED_FRAME; i < count; i++) {
		Dl_info place;
		/* A call that never returns may end its function, so the return address lies beyond it. */
		const char *address = (const char *)frames[i] - (i > INTERRUPTED_FRAME);

		if (dladdr(address, &place))
			dprintf(output, "frame %tx %s\n", address - (const char *)place.dli_fbase,
				place.dli_fname);
	}
}

__attribute__((constructor)) static void install_handler(void)
{
	output = dup(STDOUT_FILENO);
	sigaction(SIGPWR, &(struct sigaction){.sa_handler = print_stack}, NULL);
}
