/* Line numbers for code that has been reordered. A .loc directive holds until the next one, and its
 * is_stmt flag until the next that names the flag, so moved code must restate both. */
#pragma once

#include "syntax/asm_code.h"

struct lines {
	const struct asm_code *code;
	bool *is_statement; /* for each .loc of the file, by statement index */
	bool has_rows;
	bool flag_in_output; /* what the assembler now takes is_stmt to be */
};

struct lines *lines_read(const struct asm_code *code);
void lines_free(struct lines *lines);
DEFINE_OWNED(lines)

/* Appends whatever a .loc that stays in place needs to keep its flag. */
void lines_keep_flag(struct lines *lines, GString *text, const struct asm_statement *statement);

/* Appends a .loc that has moved. Without `has_code`, only the symbols that it defines are kept. */
void lines_append_moved(struct lines *lines, GString *text, const struct asm_statement *statement,
			bool has_code);

/* Appends the rows that a block took from the code that used to come before it. */
void lines_append_inherited(struct lines *lines, GString *text, const struct asm_function *function,
			    const struct asm_block *block);
