/* A compiler's assembly as a list of statements, each with the section that it falls in. */
#pragma once

#include "common/cleanup.h"

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

/* Offsets are 32 bits wide. */
enum { ASM_LIMIT_BYTES = INT32_MAX - 2 };

/* Bytes of the file's text, with no NUL after them. */
struct asm_text {
	const char *start;
	uint32_t length;
};

enum asm_kind { ASM_LABEL, ASM_DIRECTIVE, ASM_ASSIGNMENT, ASM_INSTRUCTION };

struct asm_statement {
	uint32_t start, name_end, end; /* offsets in the text; a trailing comment lies outside */
	uint32_t section;              /* after the statement has taken effect */
	enum asm_kind kind : 8;
	bool is_inline_asm;
	bool switches_section;
};

struct asm_section {
	char *name;
	struct asm_text declaration; /* the name, flags and type with which it was first entered */
	uint32_t index;
	bool is_debug;
	bool is_tied;       /* to a COMDAT group or to another section, so it cannot be renamed */
	GArray *statements; /* uint32_t indexes, without those that switch to it */
};

struct asm_file {
	char *text;
	uint32_t size_bytes;
	GArray *statements;  /* struct asm_statement */
	GPtrArray *sections; /* struct asm_section */

	/* The reader's state. */
	GHashTable *sections_by_name;
	GArray *section_stack;
	struct asm_place {
		uint32_t current, previous;
	} place;
	uint32_t macro_depth;
	bool in_inline_asm;
};

/* Copies and reads `text`, which must be no longer than ASM_LIMIT_BYTES. Any bytes are accepted. */
struct asm_file *asm_file_parse(const char *text, size_t size_bytes);
void asm_file_free(struct asm_file *file);
DEFINE_OWNED(asm_file)

/* For the grammar: adds the statement that runs from the token `name` to the token `last`. */
void asm_file_add(struct asm_file *file, enum asm_kind kind, struct asm_text name, struct asm_text last);

static inline const struct asm_statement *asm_statement_at(const struct asm_file *file, uint32_t index)
{
	return &g_array_index(file->statements, struct asm_statement, index);
}

/* A label without its colon, a directive with its dot, a mnemonic, or the symbol being assigned. */
static inline struct asm_text asm_name(const struct asm_file *file, const struct asm_statement *statement)
{
	return (struct asm_text){file->text + statement->start, statement->name_end - statement->start};
}

struct asm_text asm_operands(const struct asm_file *file, const struct asm_statement *statement);

/* Removes the first comma-separated operand from `operands` and returns it, trimmed. */
struct asm_text asm_next_operand(struct asm_text *operands);

/* Removes text from `operands` up to the end of the next symbol, and stores the symbol. Registers,
 * numbers, strings and suffixes such as @PLT are passed over. False when none is left. */
bool asm_next_symbol(struct asm_text *operands, struct asm_text *symbol);

static inline bool asm_text_starts(struct asm_text text, const char *prefix)
{
	return text.length >= strlen(prefix) && memcmp(text.start, prefix, strlen(prefix)) == 0;
}

static inline bool asm_text_is(struct asm_text text, const char *word)
{
	return text.length == strlen(word) && asm_text_starts(text, word);
}

static inline bool asm_is_directive(const struct asm_file *file, const struct asm_statement *statement,
				    const char *name)
{
	return statement->kind == ASM_DIRECTIVE && asm_text_is(asm_name(file, statement), name);
}

static inline bool asm_is_local_label(struct asm_text name)
{
	return asm_text_starts(name, ".L") || g_ascii_isdigit(name.start[0]);
}

/* If the compiler made `section` for one function, stores its symbol and returns the start of the section's
 * name by which linkers tell its kind. NULL for any other section. */
const char *asm_section_owner(const struct asm_file *file, const struct asm_section *section,
			      struct asm_text *symbol);

/* Whether `text` is one of a NULL-terminated list of words. */
bool asm_text_among(struct asm_text text, const char *const *words);
#define ASM_TEXT_IN(text, ...) asm_text_among(text, (const char *const[]){__VA_ARGS__, NULL})

/* A copy, without the quotes that may surround a symbol or a section's name. */
char *asm_text_copy(struct asm_text text);

/* For printf's "%.*s". */
#define ASM_PRINT(text) (int)(text).length, (text).start
