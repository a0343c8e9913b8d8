/* Writes a file of assembly again, front to back, with some statements changed. The rest is copied as it
 * stands. */
#pragma once

#include "syntax/asm_file.h"

struct asm_writer {
	const struct asm_file *file;
	GString *text;
	uint32_t copied_bytes;
	uint32_t dropped_end; /* of the last statement dropped */
};

struct asm_writer asm_writer_begin(const struct asm_file *file);

/* Copies the text up to `offset`. What is then appended to the writer's text is inserted there. */
void asm_writer_copy_to(struct asm_writer *writer, uint32_t offset);
/* The same up to a statement, which is left out. */
void asm_writer_drop(struct asm_writer *writer, const struct asm_statement *statement);
/* Copies the rest and a newline, and hands over the text. */
GString *asm_writer_finish(struct asm_writer *writer);

/* Appends a statement on a line of its own. */
void asm_append(GString *text, const struct asm_file *file, const struct asm_statement *statement);

/* Enters `section` again. The name alone would not do: to GNU as, it is another section without the flag R.
 */
void asm_append_section(GString *text, const struct asm_section *section);

/* Whether a statement serves only debuggers. */
bool asm_is_debug(const struct asm_file *file, const struct asm_statement *statement);
