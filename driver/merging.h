/* Adding up the training of several hosts. */
#pragma once

struct merge_summary {
	unsigned added_count, known_count; /* of runs */
};

/* Adds the runs of the databases `others`, a list that ends with NULL, to `layout`. If that is missing, it is
 * made with the first one's settings. The others are only read, and a failure changes nothing. */
struct merge_summary merging_run(const char *layout, char *const *others);
