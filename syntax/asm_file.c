#include "syntax/asm_file.h"

#include "syntax/asm_parser.tab.h"

#define YYSTYPE ASM_STYPE
#include "syntax/asm_scanner.lex.h"

static struct asm_text trim(struct asm_text text)
{
	while (text.length && g_ascii_isspace(text.start[0]))
		text.start++, text.length--;
	while (text.length && g_ascii_isspace(text.start[text.length - 1]))
		text.length--;
	return text;
}

static struct asm_text skip(struct asm_text text, uint32_t count)
{
	count = MIN(count, text.length);
	return (struct asm_text){text.start + count, text.length - count};
}

/* The length of the string literal that `text` starts with. */
static uint32_t string_length(struct asm_text text)
{
	uint32_t length = 1;

	while (length < text.length && text.start[length] != '"')
		length += text.start[length] == '\\' ? 2 : 1;
	return MIN(length + 1, text.length);
}

struct asm_text asm_operands(const struct asm_file *file, const struct asm_statement *statement)
{
	struct asm_text rest = trim(
		(struct asm_text){file->text + statement->name_end, statement->end - statement->name_end});

	return statement->kind == ASM_LABEL || statement->kind == ASM_ASSIGNMENT ? trim(skip(rest, 1)) : rest;
}

struct asm_text asm_next_operand(struct asm_text *operands)
{
	struct asm_text operand = {operands->start, 0};

	while (operand.length < operands->length && operand.start[operand.length] != ',')
		operand.length += operand.start[operand.length] == '"'
					  ? string_length(skip(*operands, operand.length))
					  : 1;
	*operands = skip(*operands, operand.length + 1);
	return trim(operand);
}

static bool is_name_byte(char byte)
{
	return g_ascii_isalnum(byte) || byte == '_' || byte == '.' || byte == '$' || (byte & 0x80);
}

bool asm_next_symbol(struct asm_text *operands, struct asm_text *symbol)
{
	while (operands->length) {
		char first = operands->start[0];
		bool is_word = first == '%' || first == '@' || (is_name_byte(first) && first != '$');
		uint32_t length = first == '"' ? string_length(*operands) : 1;

		while (is_word && length < operands->length && is_name_byte(operands->start[length]))
			length++;
		*symbol = (struct asm_text){operands->start, length};
		*operands = skip(*operands, length);
		if (is_word && is_name_byte(first) && !g_ascii_isdigit(first))
			return true;
	}
	return false;
}

bool asm_text_among(struct asm_text text, const char *const *words)
{
	for (; *words; words++)
		if (strncmp(*words, text.start, text.length) == 0 && strlen(*words) == text.length)
			return true;
	return false;
}

char *asm_text_copy(struct asm_text text)
{
	bool is_quoted = text.length >= 2 && text.start[0] == '"';

	return is_quoted ? g_strndup(text.start + 1, text.length - 2) : g_strndup(text.start, text.length);
}

const char *asm_section_owner(const struct asm_file *file, const struct asm_section *section,
			      struct asm_text *symbol)
{
	/* The first match counts. */
	static const char *const prefixes[] = {".text.unlikely.", ".text.startup.", ".text.exit.",
					       ".text.hot.", ".text."};
	g_autofree char *name = NULL;

	for (guint i = 0; !name && !section->is_tied && g_str_has_prefix(section->name, ".text.") &&
			  i < section->statements->len;
	     i++) {
		const struct asm_statement *statement =
			asm_statement_at(file, g_array_index(section->statements, uint32_t, i));

		*symbol = asm_name(file, statement);
		if (statement->kind == ASM_LABEL && !asm_is_local_label(*symbol))
			name = asm_text_copy(*symbol);
	}
	for (size_t i = 0; name && i < G_N_ELEMENTS(prefixes); i++)
		if (g_str_has_prefix(section->name, prefixes[i]) &&
		    strncmp(section->name + strlen(prefixes[i]), name, strcspn(name, ".")) == 0)
			return prefixes[i];
	return NULL;
}

static void section_free(void *element)
{
	struct asm_section *section = element;

	g_free(section->name);
	g_array_unref(section->statements);
	g_free(section);
}

static void section_enter(struct asm_file *file, struct asm_text operands)
{
	struct asm_text declaration = operands;
	g_autofree char *name = asm_text_copy(asm_next_operand(&operands));
	struct asm_section *section = g_hash_table_lookup(file->sections_by_name, name);

	if (!section) {
		section = g_new0(struct asm_section, 1);
		section->name = g_steal_pointer(&name);
		section->declaration = declaration;
		section->index = file->sections->len;
		section->is_debug = g_str_has_prefix(section->name, ".debug_") &&
				    !g_str_equal(section->name, ".debug_gdb_scripts");
		section->statements = g_array_new(FALSE, FALSE, sizeof(uint32_t));
		g_ptr_array_add(file->sections, section);
		g_hash_table_insert(file->sections_by_name, section->name, section);
	}
	/* Anything after the flags and the type names a group, a linked section or a unique number. */
	asm_next_operand(&operands);
	asm_next_operand(&operands);
	section->is_tied |= operands.length > 0;
	file->place = (struct asm_place){section->index, file->place.current};
}

/* Follows a directive that changes the section, and tells whether it was one. */
static bool section_follow(struct asm_file *file, struct asm_text name, struct asm_text operands)
{
	GArray *stack = file->section_stack;

	if (asm_text_is(name, ".section")) {
		section_enter(file, operands);
	} else if (asm_text_is(name, ".text") || asm_text_is(name, ".data") || asm_text_is(name, ".bss")) {
		section_enter(file, name);
	} else if (asm_text_is(name, ".pushsection")) {
		g_array_append_val(stack, file->place);
		section_enter(file, operands);
	} else if (asm_text_is(name, ".popsection") && stack->len) {
		file->place = g_array_index(stack, struct asm_place, stack->len - 1);
		g_array_set_size(stack, stack->len - 1);
	} else if (asm_text_is(name, ".previous")) {
		file->place = (struct asm_place){file->place.previous, file->place.current};
	} else if (asm_text_is(name, ".subsection")) {
		/* The section stays, and a .previous comes back to it. */
		file->place.previous = file->place.current;
		return false;
	} else {
		return false;
	}
	return true;
}

void asm_file_add(struct asm_file *file, enum asm_kind kind, struct asm_text name, struct asm_text last)
{
	if (kind == ASM_LABEL || kind == ASM_ASSIGNMENT)
		name = trim((struct asm_text){name.start, name.length - 1});

	struct asm_statement statement = {
		.start = (uint32_t)(name.start - file->text),
		.name_end = (uint32_t)(name.start - file->text) + name.length,
		.end = (uint32_t)(last.start - file->text) + last.length,
		.kind = kind,
		.is_inline_asm = file->in_inline_asm,
	};

	if (kind == ASM_DIRECTIVE) {
		/* A macro's body takes effect where the macro is used. */
		file->macro_depth += asm_text_is(name, ".macro");
		file->macro_depth -= file->macro_depth && asm_text_is(name, ".endm");
		statement.switches_section =
			!file->macro_depth && section_follow(file, name, asm_operands(file, &statement));
	}
	statement.section = file->place.current;

	struct asm_section *section = file->sections->pdata[statement.section];

	if (!statement.switches_section)
		g_array_append_val(section->statements, file->statements->len);
	g_array_append_val(file->statements, statement);
}

struct asm_file *asm_file_parse(const char *text, size_t size_bytes)
{
	struct asm_file *file = g_new0(struct asm_file, 1);
	yyscan_t scanner = NULL;

	g_assert(size_bytes <= ASM_LIMIT_BYTES);
	/* flex reads in place from a buffer that ends in two NULs. */
	file->text = memcpy(g_malloc0(size_bytes + 2), text, size_bytes);
	file->size_bytes = (uint32_t)size_bytes;
	file->statements = g_array_new(FALSE, FALSE, sizeof(struct asm_statement));
	file->sections = g_ptr_array_new_with_free_func(section_free);
	file->sections_by_name = g_hash_table_new(g_str_hash, g_str_equal);
	file->section_stack = g_array_new(FALSE, FALSE, sizeof(struct asm_place));
	section_enter(file, (struct asm_text){".text", strlen(".text")});

	asm_lex_init_extra(file, &scanner);
	asm__scan_buffer(file->text, size_bytes + 2, scanner);
	asm_parse(scanner, file);
	asm_lex_destroy(scanner);
	return file;
}

void asm_file_free(struct asm_file *file)
{
	g_free(file->text);
	g_array_unref(file->statements);
	g_ptr_array_unref(file->sections);
	g_hash_table_unref(file->sections_by_name);
	g_array_unref(file->section_stack);
	g_free(file);
}
