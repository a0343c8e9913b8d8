/* Inserts a tracer at the start of the basic blocks of x86-64 assembly:
 *
 *	cmpb $0, gate(%rip)
 *	jne stub
 *
 * The stub stands behind the function. It steps over the red zone and calls the runtime, which keeps every
 * register. Where the flags are in use, the whole test moves into the stub and leaves them alone.
 *
 * A block that is the only way to both sides of its branch has no tracer: their stubs record it too. */
#pragma once

#include "syntax/asm_code.h"

/* Returns the assembly without its debugging information. `functions` (see common/site.h) gains an element
 * for each traced function, with a site for each block. The caller defines the gates. */
GString *block_tracers_insert(const struct asm_code *code, GArray *functions);
