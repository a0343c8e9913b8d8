#include "driver/supervisor.h"

#include "common/diag.h"
#include "common/each.h"
#include "common/process.h"
#include "driver/sandbox.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { GRACE_US = 10 * G_USEC_PER_SEC, STOP_POLL_US = 5000, NOT_FOUND_STATUS = 127, SANDBOX_ARGUMENTS = 5 };

static pid_t start(const struct sandbox *sandbox, char **command, const sigset_t *signal_mask)
{
	pid_t child = fork();

	if (child < 0)
		die("cannot start '%s': %s", command[0], g_strerror(errno));
	if (child > 0)
		return child;
	/* Servers signal their whole process group when they stop. */
	setsid();
	sigprocmask(SIG_SETMASK, signal_mask, NULL);
	signal(SIGPIPE, SIG_DFL);
	sandbox_enter(sandbox);
	if (sandbox->is_build) {
		g_autofree char *hook = g_build_filename(sandbox->scratch, "hook.so", NULL);

		environment_append("LD_PRELOAD", hook);
		/* A sanitized program that the build runs would refuse to load behind the hook. */
		environment_append("ASAN_OPTIONS", "verify_asan_link_order=0");
	}
	execvp(command[0], command);
	warn("cannot run '%s': %s", command[0], g_strerror(errno));
	_exit(NOT_FOUND_STATUS);
}

/* Collects dead children, and tells whether any child is left. */
static bool reap(pid_t command)
{
	for (;;) {
		int status = 0;
		pid_t child = waitpid(-1, &status, WNOHANG);

		if (child <= 0)
			return child == 0;
		if (child == command)
			send(SUPERVISOR_SOCKET, &(guint8){(guint8)process_exit_status(status)}, 1,
			     MSG_NOSIGNAL);
	}
}

/* Also returns once no process is left, which Slicer sees as the socket closing. */
static void wait_for_order_to_stop(pid_t command, const sigset_t *signals)
{
	struct pollfd sources[] = {{.fd = SUPERVISOR_SOCKET, .events = POLLIN},
				   {.fd = signalfd(-1, signals, SFD_CLOEXEC), .events = POLLIN}};
	struct signalfd_siginfo received = {.ssi_signo = SIGCHLD};

	while (received.ssi_signo == SIGCHLD && !sources[0].revents && reap(command)) {
		if (poll(sources, G_N_ELEMENTS(sources), -1) > 0 && sources[1].revents &&
		    read(sources[1].fd, &received, sizeof received) < 0)
			return;
	}
}

/* Only direct children are signalled: their ids cannot be reused before they are reaped, and a server gets
 * to stop its own workers. Whatever outlives its parent becomes a direct child in turn. */
static void stop_everything(pid_t command)
{
	g_autoptr(GHashTable) asked = g_hash_table_new(NULL, NULL);
	gint64 deadline_us = g_get_monotonic_time() + GRACE_US;

	while (reap(command)) {
		g_autoptr(GArray) processes = process_descendants(getpid());

		FOR_EACH (struct process, process, processes) {
			/* Slicer may have died while it had the job paused. */
			if (process->state == 'T')
				kill(process->id, SIGCONT);
			if (process->parent != getpid())
				continue;
			if (g_get_monotonic_time() > deadline_us)
				kill(process->id, SIGKILL);
			else if (g_hash_table_add(asked, GINT_TO_POINTER(process->id)))
				kill(process->id, SIGTERM);
		}
		g_usleep(STOP_POLL_US);
	}
}

static uint64_t to_ns(struct timeval time)
{
	return ((uint64_t)time.tv_sec * G_USEC_PER_SEC + (uint64_t)time.tv_usec) * 1000;
}

/* The clock's counter also covers children that nobody waited for. */
static void send_usage(const int counters[COUNTERS])
{
	struct rusage children = {0};

	getrusage(RUSAGE_CHILDREN, &children);

	struct job_usage usage = {.major_faults = (uint64_t)children.ru_majflt,
				  .minor_faults = (uint64_t)children.ru_minflt};

	for (enum counter counter = 0; counter < COUNTERS; counter++)
		usage.counters[counter] = counter_read(counters[counter]);
	usage.counters[COUNTER_CPU_NS] =
		usage.counters[COUNTER_CPU_NS] ?: to_ns(children.ru_utime) + to_ns(children.ru_stime);
	send(SUPERVISOR_SOCKET, &usage, sizeof usage, MSG_NOSIGNAL);
}

int supervisor_main(char **arguments)
{
	g_assert(g_strv_length(arguments) > SANDBOX_ARGUMENTS);

	const char *flags = arguments[SANDBOX_ARGUMENTS - 1];
	struct sandbox sandbox = {arguments[0],
				  arguments[1],
				  arguments[2],
				  arguments[3],
				  strchr(flags, 'm') != NULL,
				  strchr(flags, 'b') != NULL};
	sigset_t signals, old_signals;
	g_autofree char *lock = g_build_filename(sandbox.state, JOBS_LOCK, NULL);
	int counters[COUNTERS];

	/* A signal to Slicer's process group must leave this process to clean up. */
	setsid();
	prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0);
	fcntl(SUPERVISOR_SOCKET, F_SETFD, FD_CLOEXEC);
	sigemptyset(&signals);
	sigaddset(&signals, SIGCHLD);
	sigaddset(&signals, SIGTERM);
	sigprocmask(SIG_BLOCK, &signals, &old_signals);

	flock(open(lock, O_RDONLY | O_CREAT | O_CLOEXEC, 0666), LOCK_SH);
	for (enum counter counter = 0; counter < COUNTERS; counter++)
		counters[counter] = strchr(flags, 'c') ? counter_open_for_children(counter) : -1;

	pid_t command = start(&sandbox, arguments + SANDBOX_ARGUMENTS, &old_signals);

	wait_for_order_to_stop(command, &signals);
	stop_everything(command);
	send_usage(counters);
	return EXIT_SUCCESS;
}
