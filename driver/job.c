#include "driver/job.h"

#include "common/diag.h"
#include "common/files.h"
#include "common/process.h"
#include "driver/supervisor.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { TAIL_LINES = 15, TAIL_BYTES = 4000 };

static GSList *running_jobs;

static void stop_running_jobs(void)
{
	while (running_jobs)
		job_free(running_jobs->data);
}

static int open_log(struct job *job, const struct project *project, const char *name)
{
	g_autofree char *file = g_strconcat(name, ".log", NULL);

	job->log = project_path(project, "logs", file, NULL);
	file_write_text(job->log, "");
	return open(job->log, O_WRONLY | O_APPEND | O_CLOEXEC);
}

static struct job *supervise(const struct project *project, const struct job_options *options,
			     const char *tree, bool is_mounted, char *const *command)
{
	struct job *job = g_new0(struct job, 1);
	g_autoptr(GPtrArray) arguments = arguments_new();
	g_autofree char *helper = support_path("helper");
	g_autofree char *flags = g_strconcat(is_mounted ? "m" : "", options->hook_folder ? "b" : "",
					     options->is_counted ? "c" : "", NULL);
	int output = options->log_name ? open_log(job, project, options->log_name) : dup(STDERR_FILENO);
	g_autoptr(GError) error = NULL;
	int sockets[2];

	arguments_add(arguments, helper, "supervise", tree, project->source, project->state,
		      options->hook_folder ? options->hook_folder : "", flags, NULL);
	for (; *command; command++)
		arguments_add(arguments, *command, NULL);
	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets) != 0)
		die("cannot start a command: %s", g_strerror(errno));
	if (!g_spawn_async_with_pipes_and_fds(
		    NULL, (const char *const *)arguments->pdata, NULL,
		    G_SPAWN_DO_NOT_REAP_CHILD | (options->log_name ? 0 : G_SPAWN_CHILD_INHERITS_STDIN), NULL,
		    NULL, -1, output, output, &sockets[1], &(int){SUPERVISOR_SOCKET}, 1, &job->supervisor,
		    NULL, NULL, NULL, &error))
		die("%s", error->message);
	close(output);
	close(sockets[1]);
	job->socket = sockets[0];
	job->status = JOB_RUNNING;
	running_jobs = g_slist_prepend(running_jobs, job);
	/* Registered anew, so that it runs before the handlers that remove what a job is using. */
	atexit(stop_running_jobs);
	return job;
}

bool jobs_are_mounted(const struct project *project)
{
	static enum { UNKNOWN, MOUNTED, UNMOUNTED } answer;

	if (answer == UNKNOWN) {
		OWNED(job) probe = supervise(project, &(struct job_options){.log_name = "mount"},
					     project->state, true, (char *[]){(char *)"/bin/true", NULL});

		job_wait(probe, -1);
		answer = probe->status == 0 ? MOUNTED : UNMOUNTED;
	}
	return answer == MOUNTED;
}

struct job *job_start(const struct project *project, const struct job_options *options,
		      char *const *arguments)
{
	g_autofree char *tree = project_path(project, tree_names[options->tree], NULL);

	return supervise(project, options, tree, jobs_are_mounted(project), arguments);
}

struct job *job_start_shell(const struct project *project, const struct job_options *options,
			    const char *command)
{
	return job_start(project, options,
			 (char *[]){(char *)"/bin/sh", (char *)"-c", (char *)command, NULL});
}

bool job_wait(struct job *job, int timeout_ms)
{
	struct pollfd source = {.fd = job->socket, .events = POLLIN};
	guint8 status = 0;

	if (job->status == JOB_RUNNING && TEMP_FAILURE_RETRY(poll(&source, 1, timeout_ms)) > 0)
		job->status = read(job->socket, &status, 1) == 1 ? status : EXIT_FAILURE;
	return job->status != JOB_RUNNING;
}

bool job_has_processes(const struct job *job)
{
	/* The supervisor hangs up after its last descendant. A scan of /proc can miss one that is forking. */
	return poll(&(struct pollfd){.fd = job->socket}, 1, 0) <= 0;
}

char *job_log_tail(const struct job *job)
{
	g_autoptr(GBytes) log = file_read(job->log);
	size_t size_bytes = 0;
	const char *text = log ? g_bytes_get_data(log, &size_bytes) : NULL;

	while (size_bytes && text[size_bytes - 1] == '\n')
		size_bytes--;
	if (!size_bytes)
		return g_strdup("");

	size_t start = size_bytes;

	for (int lines = 0; start && size_bytes - start < TAIL_BYTES; start--)
		if (text[start - 1] == '\n' && ++lines == TAIL_LINES)
			break;

	/* A parallel build goes on for a while after its first error. */
	const char *error = memmem(text, start, " error: ", strlen(" error: "));

	while (error && error > text && error[-1] != '\n')
		error--;
	return g_strdup_printf("\nIts output, kept in %s, %s%.*s%sends:\n%.*s", job->log,
			       error ? "has\n" : "", error ? (int)MIN(strcspn(error, "\n"), TAIL_BYTES) : 0,
			       error ?: "", error ? "\nand " : "", (int)(size_bytes - start), text + start);
}

struct job_usage job_stop(struct job *job)
{
	struct job_usage usage = {0};

	shutdown(job->socket, SHUT_WR);
	job_wait(job, -1);
	TEMP_FAILURE_RETRY(recv(job->socket, &usage, sizeof usage, MSG_WAITALL));
	return usage;
}

void job_free(struct job *job)
{
	running_jobs = g_slist_remove(running_jobs, job);
	close(job->socket);
	TEMP_FAILURE_RETRY(waitpid(job->supervisor, NULL, 0));
	g_free(job->log);
	g_free(job);
}
