/* Writes the split files.
 *
 * The header is the file itself, with declarations where the definitions stood. A function's file includes
 * it only as far as the function's own place, so the function meets the macros and pragmas that it always
 * did:
 *
 *	#define STEP 1				first.c:  #define SLICER_UPTO 1
 *	int first(int x);				  #include "shared.h"
 *	#if SLICER_UPTO > 1				  int first(int x) { return x + STEP; }
 *	#undef STEP
 *	...
 */
#pragma once

#include "splitter/source_facts.h"
#include "splitter/source_view.h"

struct source_request;

/* Returns the paths of the C files, in the order in which they must be linked. Returns NULL, and writes
 * nothing, if the view cannot give what is needed; it says why. */
GPtrArray *source_write(struct source_view *view, const struct source_facts *facts,
			const struct source_request *request);
