/* The functions and basic blocks of x86-64 assembly. The block tracers and the cutter both start here, so
 * the blocks that are traced are the blocks that are moved.
 *
 * A block also ends at each call, since control leaves its page there. gcc's own cold parts count as
 * functions. */
#pragma once

#include "syntax/asm_x86.h"

#define ASM_NO_BLOCK UINT32_MAX

/* A position is an index into the statements of the function's section. An ordinal counts instructions. */
struct asm_block {
	uint32_t start, end;  /* positions; the labels and directives before its code included */
	uint32_t first, last; /* the positions of its first instruction and of the one that ends it */
	uint32_t ordinal, end_ordinal; /* equal for the labels after a function's last instruction */
	enum x86_flow flow;            /* of `last` */
	uint32_t target;               /* of a jump or branch within the function, or ASM_NO_BLOCK */
};

struct asm_function {
	const struct asm_section *section;
	struct asm_text symbol;
	GArray *blocks;        /* struct asm_block; the entry first */
	uint64_t shape;        /* a hash of its mnemonics and edges; registers and numbers may change */
	const char *why_whole; /* why it cannot be cut, or NULL */
	bool is_opaque;        /* nothing may be inserted either */
};

struct asm_label {
	struct asm_text name;
	struct asm_function *function;
	uint32_t ordinal; /* of the next instruction */
	uint32_t block;
	uint32_t references;
	bool is_target; /* something other than debugging information refers to it */
};

struct asm_code {
	const struct asm_file *file;
	GPtrArray *functions;
	struct asm_function **by_section; /* NULL for other sections */
	GHashTable *labels;
	bool is_intel_syntax, has_macros;
};

/* Borrows `file`. */
struct asm_code *asm_code_read(const struct asm_file *file);
void asm_code_free(struct asm_code *code);
DEFINE_OWNED(asm_code)

/* NULL unless `name` is defined in one of the functions. */
struct asm_label *asm_code_find_label(const struct asm_code *code, struct asm_text name);

/* The same for a function's symbol, which the file may have in quotes. */
struct asm_label *asm_code_find_function(const struct asm_code *code, const char *symbol);

/* If `operands` subtract a label of some function, that function can no longer be cut. */
void asm_code_pin_differences(const struct asm_code *code, struct asm_text operands, const char *cause);

static inline const struct asm_statement *
asm_function_statement(const struct asm_code *code, const struct asm_function *function, uint32_t position)
{
	return asm_statement_at(code->file, g_array_index(function->section->statements, uint32_t, position));
}

static inline struct asm_block *asm_block_at(const struct asm_function *function, uint32_t index)
{
	return &g_array_index(function->blocks, struct asm_block, index);
}

static inline bool asm_block_falls_through(const struct asm_block *block)
{
	return block->flow != X86_JUMP && block->flow != X86_RETURN;
}

/* Whether a statement puts bytes in a function: an instruction, or a prefix that is written as data. */
bool asm_is_code(const struct asm_file *file, const struct asm_statement *statement);
bool asm_is_alignment(const struct asm_file *file, const struct asm_statement *statement);
/* Whether a directive means the same wherever in the file it stands. */
bool asm_is_placeless(const struct asm_file *file, const struct asm_statement *statement);
