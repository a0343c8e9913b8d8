/* Runs each stage of the weekly job as a process of its own. However a stage ends, by an error, a signal or
 * its time limit, the job lives on to report it, or to go on with the plain build. */
#pragma once

#include "common/json.h"
#include "release/protect.h"

#include <stdbool.h>

struct stages {
	int64_t limit_s;
	struct protector *protector; /* or NULL */
	json_t *notes;               /* gains the stages' warnings */

	/* Of the latest stage that failed. */
	const char *failed_name;
	char *error;
};

struct stage {
	const char *name;
	json_t *(*work)(const void *data); /* returns an object, or dies */
	/* It touches the live server, which must not inherit a low priority. It keeps time limits of its own.
	 */
	bool is_live;
};

/* Returns the stage's result; NULL if it failed. By then, all that it started has been stopped. */
json_t *stage_run(struct stages *stages, const struct stage *stage, const void *data);
