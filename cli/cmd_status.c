#include "cli/cli.h"

#include "release/status.h"

/* Adds nothing unless `seconds` is a time. */
static void append_time(GString *summary, const char *before, const json_t *seconds)
{
	g_autoptr(GDateTime) time =
		json_is_number(seconds) ? g_date_time_new_from_unix_local((int64_t)json_number_value(seconds))
					: NULL;
	g_autofree char *text = time ? g_date_time_format(time, "%F %R") : NULL;

	if (text)
		g_string_append_printf(summary, "%s%s", before, text);
}

static void describe(const json_t *status, GString *summary)
{
	const json_t *run = json_object_get(status, "last_run"),
		     *problems = json_object_get(status, "problems");
	const char *live = json_get_text(status, "live"), *staged = json_get_text(status, "staged");

	g_string_append_printf(summary, "Live:      %s", *live ? live : "nothing has been deployed");
	append_time(summary, ", since ", json_object_get(status, "live_since"));
	if (json_is_true(json_object_get(status, "busy")))
		g_string_append(summary, " (a change is under way)");
	if (*staged)
		g_string_append_printf(summary, "\nStaged:    %s%s", staged,
				       json_is_true(json_object_get(status, "barred")) ? " (rolled back)"
										       : "");
	g_string_append_printf(summary, "\nLast run:  %s",
			       json_is_object(run) ? json_get_text(run, "result") : "none");
	append_time(summary, ", at ", json_object_get(run, "finished_at"));
	g_string_append_c(summary, '\n');
	for (size_t i = 0; i < json_array_size(problems); i++)
		g_string_append_printf(summary, "Trouble:   %s\n",
				       json_get_text(json_array_get(problems, i), "message"));
}

int cmd_status(char **arguments)
{
	json_t *status = status_read(settings.max_age_s);
	bool is_ok = json_is_true(json_object_get(status, "ok"));
	g_autoptr(GString) summary = g_string_new(NULL);

	describe(status, summary);
	cli_report(status, summary);
	return is_ok ? EXIT_SUCCESS : EXIT_FAILURE;
}
