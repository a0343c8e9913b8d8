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
	struct {
		double plain, built, mined;
	} fresh; /* see `compares` */
};

struct mining {
	bool is_split; /* the units are the optimized tree's, not the base tree's; that tree must be ready */
	uint32_t page_bytes;
	bool keeps_layout; /* the stored one, as far as the code allows */
	bool compares; /* predicts the newest run's faults with the plain tree, the optimized one and the new
			  layout */
};

/* Dies unless there is training to mine. */
void mining_require_traces(const struct project *project);

/* Stores the layout and writes the plans. Returns a GArray of struct file_summary, the file with the most
 * serving code first.  */
GArray *mining_run(struct project *project, const struct mining *mining);

/* After comparing: the share of the optimized tree's faults that the new layout would save. */
double mining_gain(const GArray *summaries);

/* Of the stored layout's training, the share of execution in code that has changed or gone. */
double mining_stale_share(const struct project *project);

/* Mines unless the plans come from the present traces and plain tree, for this page size, by this Slicer.
 * With no new training, the stored layout is kept. */
GArray *mining_run_if_needed(struct project *project, uint32_t page_bytes);

/* The page size of the last layout, or this machine's. */
uint32_t mining_default_page_bytes(const struct project *project);
