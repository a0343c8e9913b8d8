/* Whether a built file can serve outside its tree. */
#pragma once

#include "release/release.h"

/* Dies if the file is a script, is traced, or looks for libraries in the source or in .slicer. */
void fitness_check(const struct project *project, const struct release_file *file);

/* Dies if installing `linked` as `installed` lost its layout. */
void fitness_check_layout(const char *installed, const char *linked);
