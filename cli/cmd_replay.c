/* slicer replay: trains the traced server on the requests of access logs. */
#include "cli/cli.h"

#include "common/diag.h"
#include "common/each.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

void cli_describe_log(const struct traffic *traffic, json_t *result, GString *summary)
{
	const struct log_counts *counts = log_reader_counts(traffic->reader);
	unsigned held_out = traffic->sample->parts[PART_HELD_OUT]->len;
	unsigned sampled = traffic->sample->parts[PART_TRAINING]->len + held_out;
	g_autofree char *skips = log_counts_describe_skips(counts);
	json_t *skipped = json_object();

	for (const struct log_skip *skip = counts->skips; skip < counts->skips + LOG_SKIP_CAUSE_COUNT; skip++)
		if (skip->lines > 0)
			json_object_set_new(skipped, skip->key,
					    json_pack("{sI so sI}", "lines", (json_int_t)skip->lines, "file",
						      json_text(skip->example_file), "line",
						      (json_int_t)skip->example_line));
	json_object_set_new(result, "log",
			    json_pack("{sI sI si si so}", "lines", (json_int_t)counts->lines, "requests",
				      (json_int_t)counts->requests, "sampled", sampled, "held_out", held_out,
				      "skipped", skipped));
	g_string_append_printf(summary, "Log lines: %" PRIu64 " to replay, %" PRIu64 " skipped%s%s\n",
			       counts->requests, counts->lines - counts->requests, *skips ? ":" : ".", skips);
	if (sampled < counts->requests)
		g_string_append_printf(summary,
				       "Sampled %u of them evenly, with seed %" PRId64 "; see --requests.\n",
				       sampled, traffic->options.sample.seed);
	if (held_out)
		g_string_append_printf(summary, "Held out %u for 'slicer verify'.\n", held_out);
}

static void describe_answers(const struct http_counts *counts, json_t *result, GString *summary)
{
	json_t *statuses = json_object();
	const char *separator = "Statuses:";

	g_string_append_printf(summary,
			       "Requests: %" PRIu64 " sent over %" PRIu64 " connections, %" PRIu64
			       " answered, %" PRIu64 " with the log's status (%.1f%%).\n",
			       counts->sent, counts->connections, counts->answered, counts->matched,
			       floor(1000.0 * (double)counts->matched / (double)MAX(counts->comparable, 1)) /
				       10);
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
			    json_pack("{sI sI sI sI sI so}", "connections", (json_int_t)counts->connections,
				      "http2", (json_int_t)counts->as_http2, "sent", (json_int_t)counts->sent,
				      "answered", (json_int_t)counts->answered, "matched",
				      (json_int_t)counts->matched, "statuses", statuses));
}

static void list_requests(struct traffic_options options)
{
	options.url = NULL;
	options.sample.held_out_percent = 0;

	OWNED(traffic) traffic = traffic_read(&options);
	g_autoptr(GString) summary = g_string_new(NULL);
	json_t *result = json_object();

	progress_clear();
	FOR_EACH_POINTER (struct sampled_request, sampled, traffic->sample->parts[PART_TRAINING])
		if (!settings.json)
			printf("%s %s\n", sampled->request.method, sampled->request.target);
	/* The list is the whole of stdout, so the summary goes with the diagnostics. */
	cli_describe_log(traffic, result, summary);
	fflush(stdout);
	fputs(summary->str, stderr);
	cli_report(result, g_string_truncate(summary, 0));
}

static void replay(const struct traffic_options *options, char **arguments)
{
	settings.workload.command = NULL;

	OWNED(workload) workload = workload_new(&settings.workload, options, NULL);
	struct training_summary trained = cli_train(workload);
	g_autoptr(GString) summary = g_string_new(NULL);
	json_t *result = json_object();

	recall_save("train.logs", arguments, "train.command");
	cli_describe_log(workload->traffic, result, summary);
	describe_answers(&trained.requests, result, summary);
	cli_describe_training(&trained, result, summary);
	cli_report(result, summary);
}

int cmd_replay(char **arguments)
{
	struct traffic_options options = settings.traffic;

	if (arguments[0])
		options.log.paths = arguments;
	if (!options.log.paths)
		cli_die_lacking("[train] logs");
	if (settings.dry_run)
		list_requests(options);
	else
		replay(&options, arguments);
	return EXIT_SUCCESS;
}
