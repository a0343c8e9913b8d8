#include "cli/cli.h"

int cmd_record(char **arguments)
{
	char *shell[] = {(char *)"/bin/sh", (char *)"-c", (char *)settings.training.command, NULL};

	if (!arguments[0] && !settings.training.command)
		cli_die_lacking("[train] command");

	OWNED(project) project = project_open(settings.layout);
	struct training_summary trained =
		training_record(project, &settings.training, arguments[0] ? arguments : shell);
	g_autoptr(GString) summary = g_string_new(NULL);
	json_t *result = json_object();

	project_commit(project);
	cli_describe_training(&trained, result, summary);
	cli_report(result, summary);
	return EXIT_SUCCESS;
}
