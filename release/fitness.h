/* Whether a built file can serve outside its tree. */
#pragma once

#include "object/object.h"
#include "release/release.h"

/* NULL if the file has no such section. */
const struct object_section *object_find_section(const struct object *object, const char *name);

/* Dies if the file is a script, is traced, or looks for libraries in the source or in .slicer. */
void fitness_check(const struct project *project, const struct release_file *file);

/* Dies if installing `linked` as `installed` lost its layout. */
void fitness_check_layout(const char *installed, const char *linked);
