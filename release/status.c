#include "release/status.h"

#include "common/json.h"
#include "release/history.h"
#include "release/ledger.h"

static void add_problem(json_t *status, const char *kind, const char *message, const char *detail)
{
	g_autofree char *text = g_strconcat(message, detail, NULL);

	json_array_append_new(json_object_get(status, "problems"),
			      json_pack("{ss so}", "kind", kind, "message", json_text(text)));
}

static void judge_last_run(json_t *status, const json_t *run, int64_t max_age_s)
{
	int64_t finished_s = (int64_t)json_number_value(json_object_get(run, "finished_at"));

	if (g_str_equal(json_get_text(run, "result"), "failed"))
		add_problem(status, "failed", "the last run failed: ", json_get_text(run, "error"));
	if (max_age_s && g_get_real_time() / G_USEC_PER_SEC - finished_s > max_age_s)
		add_problem(status, "overdue", run ? "the last run is too long ago" : "there has been no run",
			    NULL);
}

static void judge_live_files(json_t *status, const struct ledger *ledger)
{
	const char *name = ledger_present(ledger);
	/* Once Slicer's releases are rolled back, the files are not its concern. */
	OWNED(release) present = name && release_is_built(name) ? release_load(name) : NULL;
	const char *changed = present ? release_find_difference(present) : NULL;

	if (ledger_is_unfinished(ledger))
		add_problem(status, "interrupted", ledger->deploying ? "a deployment" : "a rollback",
			    " was interrupted; 'slicer deploy' or 'slicer rollback' finishes it");
	else if (changed)
		add_problem(status, "replaced", "a live file is not the one that was deployed: ", changed);
}

json_t *status_read(int64_t max_age_s)
{
	bool was_busy = ledger_is_locked();
	OWNED(ledger) ledger = ledger_read();
	bool is_busy = was_busy || ledger_is_locked();
	json_auto_t *history = history_load();
	json_t *run = json_array_get(history, json_array_size(history) - 1);
	const char *live = ledger_present(ledger);
	OWNED(release) staged =
		ledger->staged && ledger->staged != live ? release_load(ledger->staged) : NULL;
	json_t *status = json_pack(
		"{ss? so? sI ss? sb sb sO? s[]}", "live", live, "live_since",
		ledger->changed_s ? json_integer(ledger->changed_s) : NULL, "steps_back",
		(json_int_t)MAX(ledger->steps->len, 1) - 1, "staged", staged ? staged->name : NULL, "barred",
		staged && ledger_bars(ledger, staged->recipe), "busy", is_busy, "last_run", run, "problems");

	judge_last_run(status, run, max_age_s);
	if (!is_busy)
		judge_live_files(status, ledger);
	json_object_set_new(status, "ok",
			    json_boolean(!json_array_size(json_object_get(status, "problems"))));
	return status;
}
