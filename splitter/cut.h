/* Block grain: cuts the functions that training reached into slices, in the compiler's own assembly. */
#pragma once

#include "common/profile.h"
#include "syntax/asm_file.h"

struct cut_options {
	bool keeps_debug; /* without it, the result serves only to measure what changed: the rest may be empty
			   */
	bool keeps_entry_alignment;
};

/* Returns the assembly with each slice as a function of its own, and notes in each of the plan's profiles
 * what became of it. */
GString *cut_assembly(const struct asm_file *file, const struct cut_plan *plan,
		      const struct cut_options *options);

/* The assembly without its debugging information, which is most of it. Measured, it gives the same slices.
 * NULL if that information keeps a function from being cut. */
GString *cut_strip_assembly(const struct asm_file *file);
