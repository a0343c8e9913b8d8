/* From the stored traces and the plain tree's units to a plan for each linked file. */
#pragma once

#include "driver/project.h"
#include "miner/predict.h"

struct file_summary {
	const char *file; /* interned */
	uint32_t unit_counts[TIERS];
	uint32_t group_count;
	uint64_t padding_bytes;
	double whole_share; /* at block grain, of execution in functions that were not cut; else below 0 */
	struct prediction prediction; /* faults are scaled up to the whole of the training traffic */
};

/* Dies unless there is training to mine. */
void mining_require_traces(const struct project *project);

/* Stores the layout and writes the plans. Returns a GArray of struct file_summary, the file with the most
 * serving code first. The units are those of the tree `units_from`, which must be ready. */
GArray *mining_run(struct project *project, enum tree units_from, uint32_t page_bytes);

/* Mines unless the plans come from the present traces and plain tree, for this page size, by this Slicer. */
GArray *mining_run_if_needed(struct project *project, uint32_t page_bytes);

/* The page size of the last layout, or this machine's. */
uint32_t mining_default_page_bytes(const struct project *project);
