/* Function grain: the compiler has put each function in a section, and these become the units. */
#pragma once

#include "common/unit.h"
#include "syntax/asm_file.h"

/* Returns the assembly with each function's section renamed to be unique across the build, and appends a
 * unit for each to `units`, unmeasured. No instruction changes, and a linker's default script places the
 * sections as before. Functions in sections of the program's own choosing are left there.
 * `part` tells apart the pieces of an object that is made of several. */
GString *sections_name(const struct asm_file *file, const char *object, const char *part, GPtrArray *units);
