/* Unwind information for code that has been reordered.
 *
 * The compiler's .cfi directives describe changes from one instruction to the next, so they hold only in
 * its own order. They are run once to find the whole state at each instruction. In the new order, each
 * instruction is then preceded by the difference from the one before it. */
#pragma once

#include "syntax/asm_code.h"

/* A state's number. Each slice starts in state 0. */
typedef uint32_t frame_state;

struct frames {
	GArray *states;
	frame_state *at; /* for each position: the state in which a statement there starts */
	bool is_present; /* the function has unwind information at all */
};

/* NULL if a directive cannot be followed. */
struct frames *frames_read(const struct asm_code *code, const struct asm_function *function);
void frames_free(struct frames *frames);
DEFINE_OWNED(frames)

void frames_append_change(GString *text, const struct frames *frames, frame_state from, frame_state to);
