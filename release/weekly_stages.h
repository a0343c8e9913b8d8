/* The stages of the weekly job. Each takes a struct weekly_step, and its result's members join the job's. */
#pragma once

#include "release/forked_stage.h"
#include "release/weekly.h"

struct weekly_step {
	const struct weekly *weekly;
	bool is_as_last_time; /* the source, the settings, the live files and the optimized tree */
	enum tree tree;       /* to release */
	const json_t *result; /* so far */
};

/* "recipe", "plain_recipe", "built" and "live": digests of the source, the plain tree's source, a verified
 * optimized tree of this source, and the live files; "" for what is missing. */
extern const struct stage stage_inspect;
extern const struct stage stage_watch; /* "drift", if it can be told */
extern const struct stage stage_plain; /* "recipe" */
extern const struct stage stage_instrument;
extern const struct stage stage_train; /* "training" */
extern const struct stage stage_mine;  /* "stale_share"; as last time, "gain", and "is_worthwhile" */
extern const struct stage stage_build;
extern const struct stage stage_verify;    /* "verify", "built" */
extern const struct stage stage_try_plain; /* "crash", if it does */
extern const struct stage stage_stage;     /* "release", "is_barred" */
extern const struct stage stage_deploy;    /* "live" */
