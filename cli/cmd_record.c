#include "cli/cli.h"

int cmd_record(char **arguments)
{
	if (!arguments[0] && !settings.workload.command)
		cli_die_lacking("[train] command");

	OWNED(workload) workload = workload_new(&settings.workload, NULL, arguments);
	struct training_summary trained = cli_train(workload);
	g_autoptr(GString) summary = g_string_new(NULL);
	json_t *result = json_object();

	recall_save("train.command", arguments, "train.logs");
	cli_describe_training(&trained, result, summary);
	cli_report(result, summary);
	return EXIT_SUCCESS;
}
