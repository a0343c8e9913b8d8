#include "release/reload.h"

#include "common/diag.h"
#include "common/files.h"
#include "common/process.h"
#include "driver/job.h"

#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

enum { POLL_US = 10000, RETRY_US = 250000, TIMED_OUT = -1 };

/* A server would inherit what we block or ignore, and then miss its own signals. */
static void detach(void *unused)
{
	sigset_t none;

	setsid();
	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
	for (int number = 1; number < NSIG; number++)
		signal(number, SIG_DFL);
}

static pid_t start_shell(const char *command, const char *log, GError **error)
{
	/* Through eval, or the shell would become its last command, and the time limit would hit that. */
	const char *arguments[] = {"/bin/sh", "-c", "eval \"$1\"; exit", "sh", command, NULL};
	/* A server may still be writing to the old log. */
	unlink(log);

	int output = open(log, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
	pid_t shell = 0;

	/* With no room for a log, going back must still reload. */
	GSpawnFlags quiet = output < 0 ? G_SPAWN_STDOUT_TO_DEV_NULL | G_SPAWN_STDERR_TO_DEV_NULL : 0;

	g_spawn_async_with_pipes_and_fds(NULL, arguments, NULL, G_SPAWN_DO_NOT_REAP_CHILD | quiet, detach,
					 NULL, -1, output, output, NULL, NULL, 0, &shell, NULL, NULL, NULL,
					 error);
	if (output >= 0)
		close(output);
	return shell;
}

static int wait_for_shell(pid_t shell, int64_t timeout_s)
{
	int64_t deadline_us = g_get_monotonic_time() + timeout_s * G_USEC_PER_SEC;
	int status = 0;

	for (; g_get_monotonic_time() < deadline_us; g_usleep(POLL_US))
		if (waitpid(shell, &status, WNOHANG) == shell)
			return process_exit_status(status);
	kill(shell, SIGKILL);
	TEMP_FAILURE_RETRY(waitpid(shell, NULL, 0));
	return TIMED_OUT;
}

static char *run_command(const char *name, const char *command, int64_t timeout_s)
{
	g_autofree char *log = g_strdup_printf(STATE_FOLDER "/logs/%s.log", name);
	g_autoptr(GError) error = NULL;

	progress("Running the %s command", name);
	project_make_logs(STATE_FOLDER);

	pid_t shell = start_shell(command, log, &error);

	if (error)
		return g_strdup_printf("the %s command could not be started: %s", name, error->message);

	int status = wait_for_shell(shell, timeout_s);
	g_autofree char *tail = job_log_tail(&(struct job){.log = log});

	if (status == TIMED_OUT)
		return g_strdup_printf("the %s command did not end within %" PRId64 "s%s", name, timeout_s,
				       tail);
	return status ? g_strdup_printf("the %s command failed with status %d%s", name, status, tail) : NULL;
}

static char *await_health(const struct deploy_options *options)
{
	int64_t deadline_us = g_get_monotonic_time() + options->health_wait_s * G_USEC_PER_SEC;

	for (;; g_usleep(RETRY_US)) {
		char *failure = run_command("health", options->health, options->timeout_s);

		if (!failure || g_get_monotonic_time() >= deadline_us)
			return failure;
		g_free(failure);
	}
}

char *reload_and_check(const struct deploy_options *options)
{
	char *failure = options->reload ? run_command("reload", options->reload, options->timeout_s) : NULL;

	return failure || !options->health ? failure : await_health(options);
}
