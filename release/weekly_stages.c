#include "release/weekly_stages.h"

#include "common/diag.h"
#include "common/each.h"
#include "driver/build.h"
#include "driver/mining.h"
#include "driver/records.h"
#include "driver/scratch_server.h"
#include "driver/training.h"
#include "release/verdict.h"
#include "release/verify.h"
#include "release/watch.h"
#include "store/store.h"

static const double least_gain = 0.05;

#define STAGE(name, is_live)                                                                    \
	static json_t *run_##name(const struct weekly_step *step, const struct weekly *weekly); \
	static json_t *enter_##name(const void *step)                                           \
	{                                                                                       \
		return run_##name(step, ((const struct weekly_step *)step)->weekly);            \
	}                                                                                       \
	const struct stage stage_##name = {#name, enter_##name, is_live};                       \
	static json_t *run_##name(const struct weekly_step *step, const struct weekly *weekly)

/* The plain build must not depend on a database that may be damaged. */
static struct project *open_trees(const struct weekly *weekly)
{
	struct project *project = project_create_without_store(weekly->layout, weekly->source,
							       weekly->build_command, weekly->grain);

	project->pgo = weekly->pgo;
	return project;
}

static json_t *digest_built(const struct project *project, uint64_t recipe)
{
	json_auto_t *verdict = verdict_load();
	bool is_known = verdict && build_is_ready(project, TREE_OPTIMIZED) &&
			build_recipe(project, TREE_OPTIMIZED) == recipe;

	return json_digest(is_known ? (uint64_t)build_finished_us(project, TREE_OPTIMIZED) : 0);
}

static json_t *digest_live(const struct weekly *weekly)
{
	return json_digest(weekly->deploy.target ? deploy_digest_live(&weekly->deploy) : 0);
}

STAGE(inspect, false)
{
	OWNED(project) project = open_trees(weekly);
	uint64_t recipe = build_recipe_now(project);

	if (weekly->options.deploys)
		deploy_check(&weekly->deploy);
	return json_pack(
		"{so so so so}", "recipe", json_digest(recipe), "plain_recipe",
		json_digest(build_is_ready(project, TREE_PLAIN) ? build_recipe(project, TREE_PLAIN) : 0),
		"built", digest_built(project, recipe), "live", digest_live(weekly));
}

STAGE(watch, false)
{
	g_autoptr(GError) error = NULL;
	double drift =
		watch_measure_drift(weekly->options.watched_server, weekly->layout, WATCH_DEFAULT_S, &error);

	if (error)
		die("%s", error->message);
	return json_pack("{sf}", "drift", drift);
}

STAGE(plain, false)
{
	OWNED(project) project = open_trees(weekly);

	build_refresh(project, TREE_PLAIN);
	project_commit(project);
	return json_pack("{so}", "recipe", json_digest(build_recipe(project, TREE_PLAIN)));
}

STAGE(instrument, false)
{
	OWNED(project) project =
		project_create(weekly->layout, weekly->source, weekly->build_command, weekly->grain);

	project->pgo = weekly->pgo;
	build_refresh(project, weekly->pgo ? TREE_PROFILING : TREE_TRACED);
	project_commit(project);
	return json_object();
}

STAGE(train, false)
{
	OWNED(workload) workload = workload_new(&weekly->workload, &weekly->traffic, NULL);
	OWNED(project) project = project_open(weekly->layout);

	/* A stand-in made from last week's logs would answer this week's with errors. */
	if (workload->traffic && scratch_server_has_site()) {
		OWNED(site) site = site_plan(workload->traffic->sample, SITE_DEFAULT_LIMITS);

		scratch_server_use_site(site);
	}

	struct training_summary trained =
		training_run(project, workload, (uint64_t)weekly->budget_events, "command");

	project_commit(project);
	return json_pack("{s{si sI sI}}", "training", "serving_functions", trained.serving_function_count,
			 "requests", (json_int_t)trained.requests.sent, "matched",
			 (json_int_t)trained.requests.matched);
}

static bool has_layout(const struct project *project)
{
	g_autoptr(GPtrArray) layouts = store_load_layouts(project->store);

	return layouts->len > 0;
}

/* A layout that is not worth a build is not stored either, so the database goes on describing the live one.
 */
STAGE(mine, false)
{
	OWNED(project) project = project_open(weekly->layout);
	uint32_t page_bytes = weekly->page_bytes ?: mining_default_page_bytes(project);

	mining_require_traces(project);
	build_refresh(project, base_tree(project->pgo));

	bool compares = step->is_as_last_time && has_layout(project);
	g_autoptr(GArray) files =
		compares ? mining_run(project, &(struct mining){.page_bytes = page_bytes, .compares = true})
			 : mining_run_if_needed(project, page_bytes);
	bool is_worthwhile = !compares || mining_gain(files) >= least_gain;
	json_t *result = json_pack("{sf sb so*}", "stale_share", mining_stale_share(project), "is_worthwhile",
				   is_worthwhile, "gain", compares ? json_real(mining_gain(files)) : NULL);

	if (is_worthwhile)
		project_commit(project);
	else
		plans_remove(project->state);
	return result;
}

STAGE(build, false)
{
	OWNED(project) project = project_open(weekly->layout);

	g_autoptr(GPtrArray) problems =
		build_run(project, TREE_OPTIMIZED, &(struct build_options){0}).problems;

	FOR_EACH_POINTER (char, problem, problems)
		warn("built unchanged: %s", problem);
	build_require_links(project);
	project_commit(project);
	return json_object();
}

STAGE(verify, false)
{
	OWNED(workload) workload = workload_new(&weekly->workload, &weekly->traffic, NULL);
	OWNED(project) project = project_open(weekly->layout);
	json_t *verdict = verify_run(project, workload, weekly->rounds);

	return json_pack("{so so}", "verify", verdict, "built",
			 digest_built(project, build_recipe(project, TREE_PLAIN)));
}

STAGE(try_plain, false)
{
	OWNED(workload) workload = workload_new(&weekly->workload, &weekly->traffic, NULL);
	OWNED(project) project = open_trees(weekly);
	g_autofree char *crash = verify_find_plain_crash(project, workload);

	return json_pack("{so*}", "crash", json_text(crash));
}

STAGE(stage, false)
{
	OWNED(project) project = open_trees(weekly);
	g_autofree char *release = release_stage(project, &weekly->deploy, step->tree);

	return json_pack("{so sb}", "release", json_text(release), "is_barred",
			 deploy_is_barred(build_recipe(project, step->tree)));
}

STAGE(deploy, true)
{
	const char *release = json_get_text(step->result, "release");

	if (deploy_is_live(&weekly->deploy, release))
		warn("this build was live already, so nothing was reloaded");
	else
		deploy_release(&weekly->deploy, release);
	return json_pack("{so}", "live", digest_live(weekly));
}
