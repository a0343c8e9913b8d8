#include "cli/cli.h"

int cmd_record(void)
{
	char **program = cli_parse(NULL, cli_training_entries);

	cli_expect_arguments(program, 1, G_MAXUINT);
	cli_check_training();

	OWNED(project) project = project_open(cli.layout);
	struct training *training = training_begin(project, &cli_training);
	int status = training_run(training, program);

	if (status != 0) {
		g_autofree char *message = g_strdup_printf(
			"'%s' exited with status %d, so nothing was stored", program[0], status);

		training_fail(training, message);
	}

	struct training_summary trained = training_finish(training);
	g_autoptr(GString) summary = g_string_new(NULL);
	json_t *result = json_object();

	project_commit(project);
	cli_describe_training(&trained, result, summary);
	cli_report(result, summary);
	return EXIT_SUCCESS;
}
