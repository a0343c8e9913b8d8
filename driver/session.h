/* One life of a built tree under the user's workload: the server is started, given traffic and stopped. */
#pragma once

#include "driver/job.h"
#include "replay/traffic.h"

/* What the user says of the workload, besides the logs. */
struct workload_options {
	const char *start;   /* the shell command that starts the server; NULL for none */
	const char *command; /* a shell command that gives it work, or is the work; or NULL */
	int64_t start_timeout_s;
};

/* It has traffic or a command. With both, the traffic comes first. */
struct workload {
	const char *start;
	int64_t start_timeout_s;
	struct traffic *traffic; /* or NULL */
	char **command;          /* or NULL */
};

/* Reads the logs, if `traffic` names any. `arguments`, unless empty or NULL, stand for the options' command.
 * Dies if there is no work, or logs lack a URL or a server. */
struct workload *workload_new(const struct workload_options *options, const struct traffic_options *traffic,
			      char **arguments);
void workload_free(struct workload *workload);
DEFINE_OWNED(workload)

struct session {
	const struct project *project;
	const struct workload *workload;
	struct job_options job;
	struct job *server, *client; /* either may be NULL */
};

/* Starts the server, if there is one, in `job.tree`. The log in `job` is the command's. Dies if the port is
 * taken. */
struct session *session_start(const struct project *project, const struct workload *workload,
			      struct job_options job);

/* The steps, in order. Each does nothing if the workload lacks its part. An error ends in the output of the
 * process that failed. A server that never listens is not taken to be ready until `has_loaded` says so. */
bool session_await_server(struct session *session, bool (*has_loaded)(void *data), void *data,
			  GError **error);
bool session_send(struct session *session, enum sample_part part, const struct http_listener *listener,
		  struct http_counts *counts, GError **error);
void session_start_command(struct session *session);
bool session_await_command(struct session *session, GError **error);

/* Training's requests, and then the command. */
bool session_serve(struct session *session, struct http_counts *counts, GError **error);

/* The job whose processes are the program: the server, or else the command. */
struct job *session_subject(const struct session *session);

/* Whether the server or the command was killed for a fault of its own. */
bool session_has_crashed(const struct session *session);

/* Stops everything. */
void session_free(struct session *session);
DEFINE_OWNED(session)
