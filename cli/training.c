/* What `replay` and `record` share. */
#include "cli/cli.h"

#include <inttypes.h>

struct training_summary cli_train(const struct workload *workload)
{
	OWNED(project) project = project_open(settings.layout);
	struct training_summary trained =
		training_run(project, workload, (uint64_t)settings.budget_events, NULL);

	project_commit(project);
	return trained;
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
