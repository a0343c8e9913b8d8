/* slicer replay: trains the traced server on the requests of access logs. */
#include "cli/cli.h"

#include "common/diag.h"
#include "replay/http_sender.h"
#include "replay/log_reader.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { MS_PER_S = 1000, MOST_TIMEOUT_S = 24 * 60 * 60 };

static struct {
	const char *url, *methods;
	int connections, timeout_s;
	gboolean allow_remote, dry_run;
} options = {
	.methods = LOG_DEFAULT_METHODS,
	.connections = HTTP_DEFAULT_CONNECTIONS,
	.timeout_s = HTTP_DEFAULT_TIMEOUT_MS / MS_PER_S,
};

static const GOptionEntry entries[] = {
	{"url", 0, 0, G_OPTION_ARG_FILENAME, &options.url,
	 "Where the server listens, such as http://127.0.0.1:8080", "URL"},
	{"allow-remote", 0, 0, G_OPTION_ARG_NONE, &options.allow_remote, "Accept a URL that is not loopback",
	 NULL},
	{"methods", 0, 0, G_OPTION_ARG_FILENAME, &options.methods,
	 "The methods to send (" LOG_DEFAULT_METHODS ")", "LIST"},
	{"connections", 0, 0, G_OPTION_ARG_INT, &options.connections,
	 "How many connections to use at once (4)", "N"},
	{"timeout", 0, 0, G_OPTION_ARG_INT, &options.timeout_s, "How long one request may take (10)",
	 "SECONDS"},
	{"dry-run", 0, 0, G_OPTION_ARG_NONE, &options.dry_run,
	 "List the requests, or count them with --json, and send nothing", NULL},
	G_OPTION_ENTRY_NULL,
};

/* Dies unless the options describe a server to train. */
static struct http_server *check_sending(void)
{
	g_autoptr(GError) error = NULL;

	if (options.connections < 1 || options.connections > HTTP_MOST_CONNECTIONS)
		die_usage("--connections must be from 1 to %d", HTTP_MOST_CONNECTIONS);
	if (options.timeout_s < 1 || options.timeout_s > MOST_TIMEOUT_S)
		die_usage("--timeout must be from 1 to %d", MOST_TIMEOUT_S);
	if (!options.url)
		die_usage("say where the server will listen, as in --url http://127.0.0.1:8080");

	struct http_server *server = http_server_new(options.url, options.allow_remote, &error);

	if (!server)
		die_usage("%s", error->message);
	if (!cli_training.start)
		die_usage(
			"say how to start the server with --start CMD; one that already runs is not traced");
	cli_check_training();
	return server;
}

static void describe_log(const struct log_counts *counts, json_t *result, GString *summary)
{
	g_autofree char *skips = log_counts_describe_skips(counts);
	json_t *skipped = json_object();

	for (const struct log_skip *skip = counts->skips; skip < counts->skips + LOG_SKIP_CAUSE_COUNT; skip++)
		if (skip->lines > 0)
			json_object_set_new(skipped, skip->key,
					    json_pack("{sI so sI}", "lines", (json_int_t)skip->lines, "file",
						      cli_json_text(skip->example_file), "line",
						      (json_int_t)skip->example_line));
	json_object_set_new(result, "log",
			    json_pack("{sI sI so}", "lines", (json_int_t)counts->lines, "requests",
				      (json_int_t)counts->requests, "skipped", skipped));
	g_string_append_printf(summary, "Log lines: %" PRIu64 " to replay, %" PRIu64 " skipped%s%s\n",
			       counts->requests, counts->lines - counts->requests, *skips ? ":" : ".", skips);
}

static void describe_answers(const struct http_counts *counts, json_t *result, GString *summary)
{
	json_t *statuses = json_object();
	const char *separator = "Statuses:";

	g_string_append_printf(summary,
			       "Requests: %" PRIu64 " sent, %" PRIu64 " answered, %" PRIu64
			       " with the log's status.\n",
			       counts->sent, counts->answered, counts->matched);
	for (unsigned status = 0; status < REQUEST_STATUS_LIMIT; status++) {
		if (counts->by_status[status] == 0)
			continue;

		g_autofree char *name = g_strdup_printf("%u", status);

		json_object_set_new(statuses, name, json_integer(counts->by_status[status]));
		g_string_append_printf(summary, "%s %s (%" PRIu64 ")", separator, name,
				       counts->by_status[status]);
		separator = ",";
	}
	g_string_append(summary, ".\n");
	json_object_set_new(result, "requests",
			    json_pack("{sI sI sI so}", "sent", (json_int_t)counts->sent, "answered",
				      (json_int_t)counts->answered, "matched", (json_int_t)counts->matched,
				      "statuses", statuses));
}

static void list_requests(struct log_reader *reader)
{
	g_autoptr(GError) error = NULL;

	for (const struct request *request; (request = log_reader_next(reader, &error));)
		if (!cli.json)
			printf("%s %s\n", request->method, request->target);
	if (error)
		die("%s", error->message);

	g_autoptr(GString) summary = g_string_new(NULL);
	json_t *result = json_object();

	/* The list is the whole of stdout, so the summary goes with the diagnostics. */
	describe_log(log_reader_counts(reader), result, summary);
	fflush(stdout);
	fputs(summary->str, stderr);
	cli_report(result, g_string_truncate(summary, 0));
}

static bool server_accepts(void *server)
{
	return http_server_is_listening(server);
}

static const struct request *next_request(void *reader, GError **error)
{
	return log_reader_next(reader, error);
}

static struct training_summary train(struct log_reader *reader, struct http_server *server,
				     struct http_counts *counts)
{
	OWNED(project) project = project_open(cli.layout);
	struct http_options sending = {options.connections, options.timeout_s * MS_PER_S};
	g_autoptr(GError) error = NULL;

	if (http_server_is_listening(server))
		die("port %u of %s is already taken; stop what listens there, or use another port",
		    server->port, server->host);
	cli_training.accepts = server_accepts;
	cli_training.accepts_data = server;

	struct training *training = training_begin(project, &cli_training);

	if (!http_send(server, &sending, next_request, reader, counts, &error))
		training_fail(training, error->message);

	struct training_summary trained = training_finish(training);

	project_commit(project);
	return trained;
}

static void replay(struct log_reader *reader, struct http_server *server)
{
	struct http_counts counts;
	struct training_summary trained = train(reader, server, &counts);
	g_autoptr(GString) summary = g_string_new(NULL);
	json_t *result = json_object();

	if (counts.matched * 2 < counts.sent)
		warn("most statuses differ from the log's, so the layout may favour the wrong code; "
		     "check the server's configuration and documents");
	describe_log(log_reader_counts(reader), result, summary);
	describe_answers(&counts, result, summary);
	cli_describe_training(&trained, result, summary);
	cli_report(result, summary);
}

int cmd_replay(void)
{
	char **logs = cli_parse(entries, cli_training_entries);
	g_autoptr(GError) error = NULL;

	cli_expect_arguments(logs, 1, G_MAXUINT);

	g_auto(GStrv) methods = log_methods_parse(options.methods, &error);

	if (!methods)
		die_usage("--methods: %s", error->message);

	g_autoptr(HttpServer) server = options.dry_run ? NULL : check_sending();
	g_autoptr(LogReader) reader =
		log_reader_open(&(struct log_options){.paths = logs, .methods = methods}, &error);

	if (!reader)
		die("%s", error->message);
	if (server)
		replay(reader, server);
	else
		list_requests(reader);
	return EXIT_SUCCESS;
}
