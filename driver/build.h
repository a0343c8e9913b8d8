/* Running the user's build in a fresh copy of the source, with Slicer in the compiler's place. */
#pragma once

#include "driver/build_stamp.h"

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

/* Runs a shell command in a ready tree as a further step of its build, with DESTDIR leading to the folder
 * `destination` of .slicer. Returns what went wrong, or NULL. */
char *build_install(const struct project *project, enum tree tree, const char *command,
		    const char *destination);

/* Builds a tree, and those that it is made from, unless they are ready and the source has not changed since.
 * Not for the optimized tree. The profiling tree is only brought up to the plain one. */
void build_refresh(struct project *project, enum tree tree);

/* Dies unless the optimized build linked every file that has a layout. */
void build_require_links(const struct project *project);
