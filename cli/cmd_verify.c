#include "cli/cli.h"

#include "common/diag.h"
#include "release/verify.h"

static int count_of(const json_t *verdict, const char *name)
{
	return (int)json_integer_value(json_object_get(json_object_get(verdict, "answers"), name));
}

static double number_of(const json_t *figure, const char *name)
{
	return json_number_value(json_object_get(figure, name));
}

void cli_describe_verdict(const json_t *verdict, GString *summary)
{
	const json_t *figures = json_object_get(verdict, "figures");

	g_string_append_printf(summary,
			       "Answers: %d compared%s, %d different; in %d, what varies between plain runs "
			       "was discounted.\n",
			       count_of(verdict, "compared"),
			       json_is_true(json_object_get(verdict, "held_out"))
				       ? " on held-out requests"
				       : " on the training's workload",
			       count_of(verdict, "different"), count_of(verdict, "discounted"));
	if (json_array_size(figures))
		g_string_append_printf(summary, "  %-24s%13s%13s%9s%8s\n", "", "plain", "optimized", "change",
				       "noise");
	for (size_t i = 0; i < json_array_size(figures); i++) {
		const json_t *figure = json_array_get(figures, i);
		double plain = number_of(figure, "plain"), optimized = number_of(figure, "optimized");
		int decimals = plain < 100 && g_str_has_suffix(json_get_text(figure, "name"), "_ms");

		g_string_append_printf(summary, "  %-24s%13.*f%13.*f%+8.1f%%%7.1f%%  %s\n",
				       json_get_text(figure, "label"), decimals, plain, decimals, optimized,
				       100 * (optimized - plain) / (plain > 0 ? plain : 1),
				       100 * number_of(figure, "noise"), json_get_text(figure, "verdict"));
	}
}

/* Arguments are logs where --url is given, and otherwise a command. */
static struct workload *choose_workload(char **arguments)
{
	bool are_logs = arguments[0] && options_given("train.url");

	if (arguments[0]) {
		settings.traffic.log.paths = are_logs ? arguments : NULL;
		settings.workload.command = NULL;
	}
	return workload_new(&settings.workload, &settings.traffic, are_logs ? NULL : arguments);
}

int cmd_verify(char **arguments)
{
	OWNED(project) project = project_open(settings.layout);
	OWNED(workload) workload = choose_workload(arguments);
	json_t *verdict = verify_run(project, workload, settings.rounds);
	g_autoptr(GString) summary = g_string_new(NULL);
	g_autofree char *error = g_strdup(json_get_text(verdict, "error"));

	cli_describe_verdict(verdict, summary);
	if (g_str_equal(json_get_text(verdict, "result"), "gain"))
		g_string_append(
			summary,
			"gain: the optimized build answers alike, and is better.\nNext: 'slicer deploy'.\n");
	else if (!*error)
		g_string_append(summary, "no-gain: the optimized build answers alike, but is slower or no "
					 "better. Keep the plain one.\n");
	cli_report(verdict, summary);
	if (*error)
		die("%s", error);
	return EXIT_SUCCESS;
}
