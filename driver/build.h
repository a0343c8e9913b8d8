/* Running the user's build in a fresh copy of the source, with Slicer in the compiler's place. */
#pragma once

#include "driver/project.h"

struct build_options {
	bool keeps_sources; /* the traced tree's rewritten C goes to .slicer/sources */
	enum split split;
	bool ignores_plans;
};

struct build_summary {
	unsigned object_count, linked_count, function_count;
	GPtrArray *problems; /* for each file built unchanged: its name and the cause */
};

/* Replaces a tree, subject to project_commit(). Dies if the build fails or compiles no C. */
struct build_summary build_run(struct project *project, enum tree tree, const struct build_options *options);

/* Whether a tree was built whole, with the project's settings. */
bool build_is_ready(const struct project *project, enum tree tree);

/* A value that changes with the source and the settings that a ready tree was built from. */
uint64_t build_recipe(const struct project *project, enum tree tree);

/* What build_recipe() would be for a tree built now. It reads the whole source. */
uint64_t build_recipe_now(const struct project *project);

/* When a ready tree's build ended, in microseconds since 1970. */
int64_t build_finished_us(const struct project *project, enum tree tree);

/* Runs a shell command in a ready tree as a further step of its build, with DESTDIR leading to the folder
 * `destination` of .slicer. Returns what went wrong, or NULL. */
char *build_install(const struct project *project, enum tree tree, const char *command,
		    const char *destination);

/* Builds a tree, and those that it is made from, unless they are ready and the source has not changed since.
 * Not for the optimized tree. The profiling tree is only brought up to the plain one. */
void build_refresh(struct project *project, enum tree tree);

/* Dies unless the optimized build linked every file that has a layout. */
void build_require_links(const struct project *project);

/* Where the traced tree's programs look for the collector, or the profiling tree's count. */
char *build_channel(const struct project *project, enum tree tree);
