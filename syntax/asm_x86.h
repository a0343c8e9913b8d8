/* The little that Slicer knows of x86-64 instructions: which change the flow, and which use the flags. */
#pragma once

#include "syntax/asm_file.h"

enum x86_flow {
	X86_GOES_ON,
	X86_CALL,
	X86_JUMP,
	X86_BRANCH,       /* a conditional jump that has an opposite and a long form */
	X86_SHORT_BRANCH, /* one that has neither */
	X86_RETURN,       /* or a trap */
};

enum x86_flags { X86_FLAGS_KEPT, X86_FLAGS_READ, X86_FLAGS_REPLACED };

struct x86_instruction {
	struct asm_text mnemonic, operands; /* after any prefixes */
	enum x86_flow flow;
};

struct x86_instruction x86_decode(const struct asm_file *file, const struct asm_statement *statement);

/* An instruction that changes only some flags, and reads none, counts as keeping them. */
enum x86_flags x86_flags_use(struct asm_text mnemonic);

/* The mnemonic of the branch that is taken when `branch` is not. */
const char *x86_opposite(struct asm_text branch);
