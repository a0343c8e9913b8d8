/* Where a range of a function's old code lies once the function is cut. */
#pragma once

#include "splitter/slices.h"

/* The cutter defines these three labels for each block: at its start, after its own instructions, and
 * after the jump that it may have gained. They take the section's and the block's number. */
#define BLOCK_START_LABEL ".Lslicer_start%u_%u"
#define BLOCK_END_LABEL ".Lslicer_end%u_%u"
#define BLOCK_EXIT_LABEL ".Lslicer_exit%u_%u"

/* Two expressions for addresses in one slice. */
struct span {
	const char *start, *end;
};

struct span_finder {
	const struct asm_code *code;
	struct slicing *const *slicings; /* by section; NULL for a function that is not cut */
	GStringChunk *texts;
	GArray *spans;
};

/* The function that the first symbol of `expression` lies in, if that function is cut; else NULL. */
const struct slicing *spans_find_cut(const struct span_finder *finder, struct asm_text expression);

/* The spans (struct span) from one label to another, the entry's slice first, valid until the next call.
 * An expression is a label, perhaps less a number; whatever else is subtracted is ignored. A scope also
 * covers the jumps that lead out of it, while a variable's place is only known inside. */
const GArray *spans_find(struct span_finder *finder, struct asm_text start, struct asm_text end,
			 bool is_scope);
