/* Writes one function as its slices. Each slice is a section with a symbol, a size and an unwind entry,
 * just as a function is, and the first keeps the function's own. */
#pragma once

#include "splitter/frames.h"
#include "splitter/lines.h"
#include "splitter/slices.h"

struct slice_options {
	struct lines *lines; /* NULL to leave out everything that serves only debuggers */
	GHashTable *bound_symbols;
	bool keeps_entry_alignment;
};

void slices_write(GString *text, const struct asm_code *code, const struct slicing *slicing,
		  const struct frames *frames, const struct slice_options *options);

/* The function's own symbol for slice 0, then NAME.slice.N, and NAME.slice.rest for what never ran. */
char *slice_symbol(const struct slicing *slicing, uint32_t slice);
