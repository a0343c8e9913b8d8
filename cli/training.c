/* The options and the summary that `replay` and `record` share. */
#include "cli/cli.h"

#include "common/diag.h"

#include <inttypes.h>

enum { FEWEST_BUDGET_EVENTS = 1 << 20, MOST_BUDGET_EVENTS = 1 << 30 };

struct training_options cli_training = {
	.start_timeout_s = DEFAULT_START_TIMEOUT_S,
	.budget_events = DEFAULT_BUDGET_EVENTS,
};

const GOptionEntry cli_training_entries[] = {
	{"start", 0, 0, G_OPTION_ARG_FILENAME, &cli_training.start,
	 "The shell command that starts the server, run at the root of the traced tree", "CMD"},
	{"start-timeout", 0, 0, G_OPTION_ARG_INT, &cli_training.start_timeout_s,
	 "How long the server may take to be ready (120)", "SECONDS"},
	{"events", 0, 0, G_OPTION_ARG_INT64, &cli_training.budget_events,
	 "How many events to keep; a longer run is sampled evenly (134217728)", "N"},
	G_OPTION_ENTRY_NULL,
};

void cli_check_training(void)
{
	if (cli_training.start_timeout_s < 1)
		die_usage("--start-timeout must be at least 1");
	if (cli_training.budget_events < FEWEST_BUDGET_EVENTS ||
	    cli_training.budget_events > MOST_BUDGET_EVENTS)
		die_usage("--events must be from %d to %d", FEWEST_BUDGET_EVENTS, MOST_BUDGET_EVENTS);
}

void cli_describe_training(const struct training_summary *training, json_t *result, GString *summary)
{
	json_object_update_new(result, json_pack("{si si si s{sI sI sI}}", "files", training->file_count,
						 "functions", training->function_count, "serving_functions",
						 training->serving_function_count, "events", "kept",
						 (json_int_t)training->kept_events, "skipped",
						 (json_int_t)training->skipped_events, "lost",
						 (json_int_t)training->lost_events));
	g_string_append_printf(summary,
			       "Traced %u functions, %u of them while serving.\n"
			       "Events: %" PRIu64 " kept, about %" PRIu64 " skipped between bursts, %" PRIu64
			       " lost.\n"
			       "Next: 'slicer build', or more training.\n",
			       training->function_count, training->serving_function_count,
			       training->kept_events, training->skipped_events, training->lost_events);
}
