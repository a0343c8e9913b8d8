/* Makes debugging information true of cut functions: each range becomes the spans that its code now has.
 *
 * Compilers write references between entries as plain offsets, so no entry may change size. A low_pc and
 * high_pc therefore become an entry_pc and a range list, in the same bytes. */
#pragma once

#include "splitter/dwarf_ranges.h"
#include "splitter/spans.h"

/* Keeps whole each function that the debugging information measures in some way that `ranges` lacks. */
void dwarf_pin_unrepairable(const struct asm_code *code, const struct dwarf_ranges *ranges);

/* Sets `replacements[i]`, which the caller frees, for each statement that changes. Appends new sections'
 * contents to `appendix`. */
void dwarf_repair(const struct asm_code *code, struct slicing *const *slicings,
		  const struct dwarf_ranges *ranges, char **replacements, GString *appendix);
