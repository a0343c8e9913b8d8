/* Reads DWARF from the directives that spell it. gcc and clang never put two fields in one directive, so a
 * field is read by its size or encoding, and may be an expression that only the assembler can work out. */
#pragma once

#include "syntax/asm_file.h"

struct dwarf_cursor {
	const struct asm_file *file;
	const GArray *statements; /* NULL if the file has no such section */
	uint32_t position;
	uint64_t offset;        /* in bytes, of the next field */
	bool is_offset_unknown; /* a LEB128 expression has been passed, whose size only the assembler knows */
	bool has_failed;        /* the data was not as expected; every later read gives an empty field */
};

struct dwarf_field {
	uint32_t statement; /* its index in the file */
	struct asm_text text;
	uint64_t value; /* 0 for an expression */
};

struct dwarf_cursor dwarf_open(const struct asm_file *file, const char *section);

/* The size of the next directive: 0 at the end or after a failure, and DWARF_LEB for a LEB128 directive. */
enum { DWARF_LEB = -1 };
int64_t dwarf_peek(struct dwarf_cursor *cursor);

struct dwarf_field dwarf_read(struct dwarf_cursor *cursor, int size_bytes);
struct dwarf_field dwarf_read_leb(struct dwarf_cursor *cursor);
void dwarf_skip(struct dwarf_cursor *cursor, uint64_t size_bytes);
void dwarf_skip_string(struct dwarf_cursor *cursor);

/* The index of the statement that was read last. */
uint32_t dwarf_last_statement(const struct dwarf_cursor *cursor);
