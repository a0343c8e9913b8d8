/* Compiling one C file for the tree being built. */
#pragma once

#include "driver/toolchain.h"

struct compile_request {
	const char *source;
	const char *object; /* where it goes */
	const char *name;   /* how records know it */
	const char *target; /* what a dependency file says depends on the source */
};

/* Returns the compiler's exit status. Its diagnostics and dependency files are those of the original
 * source. Code that Slicer cannot rewrite is built unchanged, and its record says why. */
int compile_run(const struct toolchain *toolchain, const struct compile_request *request);

/* Fills the cache for a later compile_run(), and writes nothing else but the object. See driver/rehearsal.h.
 */
void compile_rehearse(const struct toolchain *toolchain, const struct compile_request *request);
