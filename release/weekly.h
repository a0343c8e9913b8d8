/* The weekly job. docs/weekly.md gives its rules. */
#pragma once

#include "common/json.h"
#include "driver/session.h"
#include "release/deploy.h"

struct weekly_options {
	bool deploys;
	int64_t stage_limit_s;
	const char *protected_server, *watched_server; /* as for protector_new(); or NULL */
	int64_t drift_percent;                         /* below which a watched server is not trained again */
};

/* All that the job needs to know. */
struct weekly {
	const char *layout, *source, *build_command;
	enum grain grain;
	enum pgo pgo;
	uint32_t page_bytes; /* or 0 */
	struct workload_options workload;
	struct traffic_options traffic;
	int64_t budget_events, rounds;
	struct deploy_options deploy;
	struct weekly_options options;
	uint64_t settings_digest;
};

/* Returns the result, which it has also added to the history. Dies only if another command holds the lock. */
json_t *weekly_run(const struct weekly *weekly);
