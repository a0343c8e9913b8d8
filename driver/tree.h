/* Copies of the source tree. Slicer's own state is left out, wherever it lies. */
#pragma once

#include "driver/project.h"

/* Copies the source to `destination` with its modes and times, or only reads it if that is NULL. Compiled
 * files are dated back to 1970: a build then remakes those that it can, and still finds the rest.
 * Returns a hash of the source's names and contents. */
uint64_t tree_copy(const struct project *project, const char *destination);

/* The paths, from the source's root, of the compiled files that seem to be made from its own C files. */
GPtrArray *tree_list_outputs(const struct project *project);

/* Whether a compiled file in a copy was not remade, although it comes from C files beside it. */
bool tree_is_stale_output(const char *path);

/* A file in the source that names the source's own path, or NULL. */
char *tree_find_own_path(const struct project *project);
