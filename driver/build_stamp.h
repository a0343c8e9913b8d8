/* What is known of a built tree: whether it is whole, and what it was made from. */
#pragma once

#include "driver/project.h"

/* Call once the tree's build has ended well. */
void build_write_stamp(const struct project *project, enum tree tree, uint64_t source_digest,
		       const char *channel);

/* Whether a tree was built whole, with the project's settings. */
bool build_is_ready(const struct project *project, enum tree tree);

/* A value that changes with the source and the settings that a ready tree was built from. */
uint64_t build_recipe(const struct project *project, enum tree tree);

/* What build_recipe() would be for a tree built now. It reads the whole source. */
uint64_t build_recipe_now(const struct project *project);

/* When a ready tree's build ended, in microseconds since 1970. */
int64_t build_finished_us(const struct project *project, enum tree tree);

/* Where the traced tree's programs look for the collector, or the profiling tree's count. */
char *build_channel(const struct project *project, enum tree tree);

/* A value that changes with the profile that a tree is compiled with; 0 for none. */
uint64_t build_profile_key(const struct project *project, enum tree tree);
