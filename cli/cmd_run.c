#include "cli/cli.h"

#include "common/bytes.h"
#include "common/diag.h"
#include "store/store.h"

#include <unistd.h>

static const struct {
	const char *result, *meaning;
} meanings[] = {
	{"deployed", "the optimized build is live"},
	{"staged", "the optimized build is verified and ready; 'slicer deploy' puts it live"},
	{"unchanged", "there is nothing worth doing"},
	{"no-gain", "the optimized build is slower or no better, so nothing was changed"},
	{"plain", "the source has changed and no layout serves it, so the plain build was taken"},
	{"failed", "the job could not be finished"},
};

/* Without a source in slicer.conf, the job goes on from `slicer instrument`. */
static void recall_instrument(void)
{
	if (!store_exists(settings.layout))
		die_usage("there is no source to build; set 'source' under [build] in " DEFAULT_CONFIG);

	OWNED(store) store = store_open_to_read(settings.layout);
	g_autofree char *source = store_get_setting(store, "source"),
			*command = store_get_setting(store, "command");
	g_autofree char *grain = store_get_setting(store, "grain");

	settings.source = text_intern(source ?: "");
	if (command && !setting_text("build.command"))
		settings.build_command = text_intern(command);
	if (!setting_text("build.grain"))
		settings.grain = grain_named(grain);
	if (!setting_text("build.pgo")) {
		settings.uses_pgo = pgo_stored(store);
		settings.adds_lto |= pgo_stored(store) == PGO_WITH_LTO;
	}
}

static void describe_training(const json_t *result, GString *summary)
{
	json_int_t functions = 0, requests = 0, matched = 0;
	double stale = json_number_value(json_object_get(result, "stale_share"));

	if (json_unpack(json_object_get(result, "training"), "{sI sI sI}", "serving_functions", &functions,
			"requests", &requests, "matched", &matched) == 0)
		g_string_append_printf(summary, "Training reached %lld functions while serving.\n",
				       functions);
	if (requests)
		g_string_append_printf(summary, "Requests: %lld sent, %lld with the log's status.\n",
				       requests, matched);
	if (stale > 0)
		g_string_append_printf(summary, "Stale: %.1f%% of the trained execution.\n", 100 * stale);
}

static void describe(const json_t *result, GString *summary)
{
	const json_t *notes = json_object_get(result, "notes");

	for (size_t i = 0; i < G_N_ELEMENTS(meanings); i++)
		if (g_str_equal(meanings[i].result, json_get_text(result, "result")))
			g_string_append_printf(summary, "%s: %s.\n", meanings[i].result, meanings[i].meaning);
	g_string_append_printf(summary, "Source: %s on %s; %.0f s.\n", settings.source, g_get_host_name(),
			       json_number_value(json_object_get(result, "seconds")));
	if (json_object_get(result, "release"))
		g_string_append_printf(summary, "Release %s is %s.\n", json_get_text(result, "release"),
				       json_is_true(json_object_get(result, "deployed"))
					       ? "live; 'slicer rollback' takes it back"
					       : "staged, and not live");
	describe_training(result, summary);
	if (json_object_get(result, "verify"))
		cli_describe_verdict(json_object_get(result, "verify"), summary);
	for (size_t i = 0; i < json_array_size(notes); i++)
		g_string_append_printf(summary, "Note: %s\n", json_string_value(json_array_get(notes, i)));
}

int cmd_run(char **arguments)
{
	if (!settings.source)
		recall_instrument();
	if (settings.weekly.deploys && !settings.deploy.target)
		die_usage("--deploy needs 'target' under [deploy] in " DEFAULT_CONFIG);

	json_t *result = weekly_run(&(struct weekly){
		settings.layout, settings.source, settings.build_command, settings.grain, settings_pgo(),
		(uint32_t)settings.page_bytes, settings.workload, settings.traffic, settings.budget_events,
		settings.rounds, settings.deploy, settings.weekly, settings_digest()});
	g_autoptr(GString) summary = g_string_new(NULL);
	g_autofree char *stage = g_strdup(json_get_text(result, "stage")),
			*error = g_strdup(json_get_text(result, "error"));

	recall_forget();
	if (isatty(STDOUT_FILENO) || !g_str_equal(json_get_text(result, "result"), "unchanged"))
		describe(result, summary);
	cli_report(result, summary);
	fflush(stdout);
	if (*stage)
		die("the stage '%s' failed: %s", stage, error);
	return EXIT_SUCCESS;
}
