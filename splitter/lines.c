#include "splitter/lines.h"

#include "common/each.h"

#include <stdlib.h>

static const char *find_word(const struct asm_file *file, const struct asm_statement *statement,
			     const char *word)
{
	return memmem(file->text + statement->start, statement->end - statement->start, word, strlen(word));
}

static bool *flag_of(const struct lines *lines, const struct asm_statement *statement)
{
	return &lines->is_statement[statement - asm_statement_at(lines->code->file, 0)];
}

struct lines *lines_read(const struct asm_code *code)
{
	struct lines *lines = g_new(struct lines, 1);
	bool flag = true;

	*lines = (struct lines){code, g_new0(bool, code->file->statements->len), false, true};
	FOR_EACH (struct asm_statement, statement, code->file->statements) {
		if (!asm_is_directive(code->file, statement, ".loc"))
			continue;
		lines->has_rows = true;

		const char *named = find_word(code->file, statement, "is_stmt");

		*flag_of(lines, statement) = flag =
			named ? strtol(named + strlen("is_stmt"), NULL, 10) : flag;
	}
	return lines;
}

void lines_free(struct lines *lines)
{
	g_free(lines->is_statement);
	g_free(lines);
}

static void append_flag(struct lines *lines, GString *text, bool flag)
{
	if (flag != lines->flag_in_output)
		g_string_append(text, flag ? " is_stmt 1" : " is_stmt 0");
	lines->flag_in_output = flag;
}

void lines_keep_flag(struct lines *lines, GString *text, const struct asm_statement *statement)
{
	if (find_word(lines->code->file, statement, "is_stmt"))
		lines->flag_in_output = *flag_of(lines, statement);
	append_flag(lines, text, *flag_of(lines, statement));
}

/* gcc's views number the rows at one address, for lists that cutting drops. It names a row's view last. */
void lines_append_moved(struct lines *lines, GString *text, const struct asm_statement *statement,
			bool has_code)
{
	const struct asm_file *file = lines->code->file;
	const char *start = file->text + statement->start, *end = file->text + statement->end;
	const char *view = find_word(file, statement, " view "),
		   *symbol = view ? view + strlen(" view ") : end;

	if (symbol < end && *symbol == '.')
		g_string_append_printf(text, ".set %.*s,0\n", (int)(end - symbol), symbol);
	if (!has_code)
		return;
	g_string_append_len(text, start, (view ? view : end) - start);
	lines_keep_flag(lines, text, statement);
	g_string_append_c(text, '\n');
}

struct row {
	const struct asm_statement *statement; /* NULL for none */
	long file, line, column;
};

static struct row row_read(const struct asm_file *file, const struct asm_statement *statement)
{
	struct row row = {.statement = statement};
	char *next = NULL;

	row.file = strtol(file->text + statement->name_end, &next, 10);
	row.line = strtol(next, &next, 10);
	row.column = next < file->text + statement->end ? strtol(next, NULL, 10) : 0;
	return row;
}

static void append_row(struct lines *lines, GString *text, struct row row, bool is_statement)
{
	const char *discriminator = find_word(lines->code->file, row.statement, "discriminator");

	g_string_append_printf(text, ".loc %ld %ld %ld", row.file, row.line, row.column);
	if (discriminator)
		g_string_append_printf(text, " discriminator %ld",
				       strtol(discriminator + strlen("discriminator"), NULL, 10));
	append_flag(lines, text, is_statement);
	g_string_append_c(text, '\n');
}

/* Of the rows at one address, addr2line takes the last. gdb takes the last that begins a statement, and
 * passes over line 0. Both get their answer, with no new place for a breakpoint where that can be had. */
void lines_append_inherited(struct lines *lines, GString *text, const struct asm_function *function,
			    const struct asm_block *block)
{
	const struct asm_file *file = lines->code->file;
	struct row last = {0}, numbered = {0}, begun = {0};
	bool is_own = false;

	/* Without rows, every block would search back to the start of its function. */
	if (!lines->has_rows)
		return;
	for (uint32_t position = block->first; position-- > 0 && !begun.statement;) {
		const struct asm_statement *statement =
			asm_function_statement(lines->code, function, position);

		if (numbered.statement && asm_is_code(file, statement))
			break;
		if (!asm_is_directive(file, statement, ".loc"))
			continue;
		struct row row = row_read(file, statement);

		if (row.line && position >= block->start && !numbered.statement)
			return;
		is_own |= position >= block->start;
		last = last.statement ? last : row;
		numbered = numbered.statement || !row.line ? numbered : row;
		begun = row.line && *flag_of(lines, statement) ? row : begun;
	}
	if (begun.statement && (begun.line != numbered.line || begun.file != numbered.file))
		append_row(lines, text, begun, true);
	if (numbered.statement)
		append_row(lines, text, numbered, false);
	if (last.statement != numbered.statement && !is_own)
		append_row(lines, text, last, false);
}
