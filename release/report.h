/* What `slicer report` tells: the stored layout, the last verification and past runs. */
#pragma once

#include "common/cleanup.h"
#include "common/layout.h"
#include "common/trace.h"

#include <jansson.h>

struct reported_file {
	const struct layout *layout;
	GArray *before, *after; /* see release/page_map.h */
	unsigned unit_counts[TIERS], group_count;
	uint64_t serving_bytes, padding_bytes;
};

struct report {
	enum grain grain;
	uint32_t page_bytes;
	double stale_share; /* of execution, in code that has changed since training; or 0 */
	GPtrArray *layouts;
	GArray *files;   /* struct reported_file, the one with most serving code first */
	json_t *verdict; /* or NULL */
	json_t *history;
};

/* Takes no lock and writes nothing. Dies, naming the missing step, if the database holds no layout. */
struct report *report_load(const char *layout_path);
void report_free(struct report *report);
DEFINE_OWNED(report)

/* The figures of `slicer report --json` (see docs/report.md). */
json_t *report_to_json(const struct report *report);
