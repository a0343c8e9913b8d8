/* The job's decisions. The work is in weekly_stages.c. */
#include "release/weekly.h"

#include "release/history.h"
#include "release/weekly_stages.h"

struct job_state {
	struct weekly_step step;
	struct stages stages;
	json_t *result, *history;
};

static bool run_stage(struct job_state *job, const struct stage *stage)
{
	json_t *found = stage_run(&job->stages, stage, &job->step);

	return found && json_object_update_new(job->result, found) == 0;
}

static void note(struct job_state *job, const char *text)
{
	json_array_append_new(job->stages.notes, json_text(text));
}

static void note_failure(struct job_state *job)
{
	g_autofree char *text =
		g_strdup_printf("the stage '%s' failed: %s", job->stages.failed_name, job->stages.error);

	note(job, text);
}

static const char *fail(struct job_state *job, const char *stage, const char *error)
{
	json_object_update_new(job->result, json_pack("{ss so}", "stage", stage, "error", json_text(error)));
	return "failed";
}

static const char *fail_as_stage(struct job_state *job)
{
	return fail(job, job->stages.failed_name, job->stages.error);
}

static bool agree(const json_t *a, const json_t *b, const char *key)
{
	return json_equal(json_object_get(a, key), json_object_get(b, key));
}

static bool is_flagged(const json_t *object, const char *key)
{
	return json_is_true(json_object_get(object, key));
}

/* Moves `*index` back to the previous run that did not fail, and returns that; NULL if there is none. */
static const json_t *previous_success(const json_t *history, size_t *index)
{
	while (*index > 0) {
		const json_t *entry = json_array_get(history, --*index);

		if (!g_str_equal(json_get_text(entry, "result"), "failed"))
			return entry;
	}
	return NULL;
}

/* A run that only staged leaves the deploying still to do. */
static bool settles(const struct job_state *job, const json_t *entry)
{
	return is_flagged(entry, "deploy") || !job->step.weekly->options.deploys;
}

static bool is_as_last_time(const struct job_state *job)
{
	const json_t *last = previous_success(job->history, &(size_t){json_array_size(job->history)}),
		     *now = job->result;

	return last && settles(job, last) && *json_get_text(now, "built") && agree(last, now, "built") &&
	       agree(last, now, "recipe") && agree(last, now, "settings") && agree(last, now, "live");
}

/* Since the last run that settled the matter; before any run, since the plain tree was built by hand. */
static bool has_source_changed(const struct job_state *job)
{
	size_t index = json_array_size(job->history);
	const json_t *entry = previous_success(job->history, &index);
	const char *by_hand = json_get_text(job->result, "plain_recipe");

	if (!entry)
		return *by_hand && !g_str_equal(by_hand, json_get_text(job->result, "recipe"));
	while (entry && agree(entry, job->result, "recipe") && !settles(job, entry))
		entry = previous_success(job->history, &index);
	return entry && !agree(entry, job->result, "recipe");
}

static bool has_drifted(struct job_state *job)
{
	const struct weekly_options *options = &job->step.weekly->options;

	if (!options->watched_server)
		return true;
	if (run_stage(job, &stage_watch))
		return 100 * json_real_value(json_object_get(job->result, "drift")) >=
		       (double)options->drift_percent;
	note_failure(job);
	return true;
}

static const char *release(struct job_state *job, enum tree tree)
{
	const struct weekly *weekly = job->step.weekly;

	job->step.tree = tree;
	if ((weekly->deploy.program || weekly->deploy.target) && !run_stage(job, &stage_stage))
		return fail_as_stage(job);

	bool deploys = weekly->options.deploys && !is_flagged(job->result, "is_barred");

	if (weekly->options.deploys && !deploys)
		note(job, "a build of this source was rolled back, so this one was only staged; 'slicer "
			  "deploy' puts it live");
	if (deploys && !run_stage(job, &stage_deploy))
		return fail_as_stage(job);
	json_object_set_new(job->result, "deployed", json_boolean(deploys));
	return tree == TREE_PLAIN ? "plain" : deploys ? "deployed" : "staged";
}

/* A changed source may be a security fix, so it goes out without a layout rather than not at all. */
static const char *fall_back(struct job_state *job)
{
	if (!has_source_changed(job))
		return fail_as_stage(job);
	note_failure(job);
	if (run_stage(job, &stage_try_plain) && json_object_get(job->result, "crash"))
		return fail(job, stage_try_plain.name, json_get_text(job->result, "crash"));
	return release(job, TREE_PLAIN);
}

static const char *act_on_verdict(struct job_state *job)
{
	const json_t *verdict = json_object_get(job->result, "verify");

	if (g_str_equal(json_get_text(verdict, "result"), "gain"))
		return release(job, TREE_OPTIMIZED);
	if (g_str_equal(json_get_text(verdict, "result"), "no-gain"))
		return has_source_changed(job) ? release(job, TREE_PLAIN) : "no-gain";
	note(job, "'slicer deploy --plain' deploys this source without a layout");
	return fail(job, stage_verify.name, json_get_text(verdict, "error"));
}

static const char *decide(struct job_state *job)
{
	if (!run_stage(job, &stage_inspect))
		return fail_as_stage(job);
	job->step.is_as_last_time = is_as_last_time(job);
	if (job->step.is_as_last_time && !has_drifted(job))
		return "unchanged";
	if (!run_stage(job, &stage_plain))
		return fail_as_stage(job);
	if (!run_stage(job, &stage_instrument) || !run_stage(job, &stage_train)) {
		if (!has_source_changed(job))
			return fail_as_stage(job);
		/* Earlier training may still serve. */
		note_failure(job);
	}
	if (!run_stage(job, &stage_mine))
		return fall_back(job);
	if (!is_flagged(job->result, "is_worthwhile"))
		return "unchanged";
	if (!run_stage(job, &stage_build) || !run_stage(job, &stage_verify))
		return fall_back(job);
	return act_on_verdict(job);
}

json_t *weekly_run(const struct weekly *weekly)
{
	project_hold_lock();

	int64_t start_us = g_get_monotonic_time();
	json_auto_t *history = history_load();
	json_t *result =
		json_pack("{ss sb sb s[] so}", "result", "", "deploy", weekly->options.deploys, "deployed",
			  false, "notes", "settings", json_digest(weekly->settings_digest));
	g_autoptr(GError) error = NULL;
	OWNED(protector) protector =
		weekly->options.protected_server ? protector_new(weekly->options.protected_server) : NULL;
	struct job_state job = {
		.step = {.weekly = weekly, .result = result},
		.stages = {.limit_s = weekly->options.stage_limit_s,
			   .protector = protector,
			   .notes = json_object_get(result, "notes")},
		.result = result,
		.history = history,
	};

	json_object_set_new(result, "result", json_string(decide(&job)));
	for (const char *const *key =
		     (const char *const[]){"plain_recipe", "is_worthwhile", "is_barred", "crash", NULL};
	     *key; key++)
		json_object_del(result, *key);
	json_object_update_new(
		result,
		json_pack("{sI sf so*}", "finished_at", (json_int_t)(g_get_real_time() / G_USEC_PER_SEC),
			  "seconds", (double)(g_get_monotonic_time() - start_us) / G_USEC_PER_SEC,
			  "paused_ms", protector ? json_integer(protector_paused_ms(protector)) : NULL));
	if (!history_add(result, &error))
		note(&job, error->message);
	g_free(job.stages.error);
	return result;
}
