#include "cli/cli.h"

int cmd_record(char **arguments)
{
	if (!arguments[0] && !settings.workload.command)
		cli_die_lacking("[train] command");

	OWNED(workload) workload = workload_new(&settings.workload, NULL, arguments);
	OWNED(project) project = project_open(settings.layout);
	struct training_summary trained =
		training_run(project, workload, (uint64_t)settings.budget_events, NULL);
	g_autoptr(GString) summary = g_string_new(NULL);
	json_t *result = json_object();

	project_commit(project);
	recall_save("train.command", arguments, "train.logs");
	cli_describe_training(&trained, result, summary);
	cli_report(result, summary);
	return EXIT_SUCCESS;
}
