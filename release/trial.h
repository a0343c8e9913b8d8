/* One measured run of a built tree under the held-out workload. */
#pragma once

#include "driver/session.h"
#include "release/answers.h"

struct trial {
	enum tree tree;
	bool is_cold; /* the files were dropped from the page cache, so resident code is worth a look */
	struct answers *answers; /* gains what the tree answers */

	struct job_usage usage; /* of the server's whole life, or the command's if there is no server */
	uint64_t resident_kib;  /* 0 if it ended before it could be seen */
	bool has_crashed;       /* if only while it was being stopped */
};

/* Logs too short to hold a part out are verified with what they trained. */
enum sample_part trial_part(const struct traffic *traffic);

/* Fills in the second half of `trial`. False if the server or the command failed. */
bool trial_run(struct trial *trial, const struct project *project, const struct workload *workload,
	       GError **error);
