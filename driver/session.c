#include "driver/session.h"

#include "common/diag.h"
#include "common/process.h"
#include "replay/readiness.h"

#include <signal.h>

enum {
	POLL_US = 10000,
	QUIET_US = 100000,                     /* workers go on starting after the port opens */
	BUSY_SERVER_US = 5 * G_USEC_PER_SEC,   /* some servers never fall quiet */
	SILENT_SERVER_US = 3 * G_USEC_PER_SEC, /* some servers never listen */

};

struct workload *workload_new(const struct workload_options *options, const struct traffic_options *traffic,
			      char **arguments)
{
	bool has_logs = traffic && traffic->log.paths;
	struct workload workload = {options->start, options->start_timeout_s, NULL, NULL};

	if (arguments && arguments[0])
		workload.command = g_strdupv(arguments);
	else if (options->command)
		workload.command = g_strdupv(
			(char *[]){(char *)"/bin/sh", (char *)"-c", (char *)options->command, NULL});
	if (!has_logs && !workload.command)
		die_usage("there is no workload; set 'logs' or 'command' under [train] in slicer.conf");
	if (has_logs && !traffic->url)
		die_usage("say where the server will listen, as in --url http://127.0.0.1:8080");
	workload.traffic = has_logs ? traffic_read(traffic) : NULL;
	if (has_logs && !options->start)
		die_usage(
			"say how to start the server with --start CMD; one that already runs is not traced");
	return g_memdup2(&workload, sizeof workload);
}

void workload_free(struct workload *workload)
{
	g_clear_pointer(&workload->traffic, traffic_free);
	g_strfreev(workload->command);
	g_free(workload);
}

struct session *session_start(const struct project *project, const struct workload *workload,
			      struct job_options job)
{
	const struct http_server *address = workload->traffic ? workload->traffic->server : NULL;
	struct session session = {project, workload, job, NULL, NULL};

	if (address && http_server_is_listening(address))
		die("port %u of %s is already taken; stop what listens there, or use another port",
		    address->port, address->host);
	job.log_name = "server";
	if (workload->start)
		session.server = job_start_shell(project, &job, workload->start);
	return g_memdup2(&session, sizeof session);
}

G_GNUC_PRINTF(3, 4) static bool fail(const struct job *job, GError **error, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	g_autofree char *message = g_strdup_vprintf(format, arguments);
	g_autofree char *tail = job && job->log ? job_log_tail(job) : g_strdup("");

	va_end(arguments);
	g_set_error(error, SLICER_ERROR, 0, "%s%s", message, tail);
	return false;
}

bool session_await_server(struct session *session, bool (*has_loaded)(void *data), void *data, GError **error)
{
	struct job *server = session->server;
	const struct traffic *traffic = session->workload->traffic;
	struct readiness readiness = {.ancestor = server ? server->supervisor : 0};
	gint64 deadline_us = g_get_monotonic_time() + session->workload->start_timeout_s * G_USEC_PER_SEC;

	for (gint64 open_since_us = 0; server; g_usleep(POLL_US)) {
		struct server_state state = readiness_poll(&readiness);
		gint64 now_us = g_get_monotonic_time();

		progress("Waiting for the server");
		if (job_wait(server, 0) && (server->status != 0 || !job_has_processes(server)))
			return fail(server, error,
				    "the server (--start) exited with status %d before it was ready",
				    server->status);
		if (!open_since_us && (traffic ? http_server_is_listening(traffic->server) : state.listens))
			open_since_us = now_us;
		if (open_since_us && (state.quiet_us > QUIET_US || now_us - open_since_us > BUSY_SERVER_US))
			break;
		if (!traffic && state.quiet_us > SILENT_SERVER_US && (!has_loaded || has_loaded(data)))
			break;
		if (!open_since_us && now_us > deadline_us)
			return fail(server, error,
				    "the server (--start) took no connections within --start-timeout; check "
				    "the address that it listens on");
	}
	return true;
}

bool session_send(struct session *session, enum sample_part part, const struct http_listener *listener,
		  struct http_counts *counts, GError **error)
{
	const struct traffic *traffic = session->workload->traffic;
	g_autoptr(GError) failure = NULL;

	*counts = (struct http_counts){0};
	return !traffic || traffic_send(traffic, part, listener, counts, &failure) ||
	       fail(session->server, error, "%s", failure->message);
}

void session_start_command(struct session *session)
{
	if (!session->workload->command)
		return;
	progress_clear();
	session->client = job_start(session->project, &session->job, session->workload->command);
}

bool session_await_command(struct session *session, GError **error)
{
	struct job *client = session->client;

	if (!client || (job_wait(client, -1) && client->status == 0))
		return true;

	char **command = session->workload->command;
	bool is_shell = g_strv_length(command) == 3 && g_str_equal(command[0], "/bin/sh");

	return fail(client->log ? client : session->server, error, "'%s' exited with status %d",
		    command[is_shell ? 2 : 0], client->status);
}

bool session_serve(struct session *session, struct http_counts *counts, GError **error)
{
	if (!session_send(session, PART_TRAINING, NULL, counts, error))
		return false;
	session_start_command(session);
	return session_await_command(session, error);
}

struct job *session_subject(const struct session *session)
{
	return session->server ?: session->client;
}

static bool job_has_crashed(struct job *job)
{
	int signal = job && job_wait(job, 0) ? job->status - SIGNAL_STATUS_BASE : 0;

	return signal == SIGSEGV || signal == SIGBUS || signal == SIGILL || signal == SIGFPE ||
	       signal == SIGABRT;
}

bool session_has_crashed(const struct session *session)
{
	return job_has_crashed(session->server) || job_has_crashed(session->client);
}

void session_free(struct session *session)
{
	g_clear_pointer(&session->client, job_free);
	g_clear_pointer(&session->server, job_free);
	g_free(session);
}
