#include "syntax/asm_writer.h"

#include "syntax/asm_code.h"

struct asm_writer asm_writer_begin(const struct asm_file *file)
{
	return (struct asm_writer){.file = file, .text = g_string_sized_new(file->size_bytes)};
}

void asm_writer_copy_to(struct asm_writer *writer, uint32_t offset)
{
	g_string_append_len(writer->text, writer->file->text + writer->copied_bytes,
			    offset - writer->copied_bytes);
	writer->copied_bytes = offset;
}

void asm_writer_drop(struct asm_writer *writer, const struct asm_statement *statement)
{
	bool follows_drop =
		statement != asm_statement_at(writer->file, 0) && statement[-1].end == writer->dropped_end;

	/* Between two statements there is only space and comments, and millions may be dropped in a row. */
	if (!follows_drop)
		asm_writer_copy_to(writer, statement->start);
	writer->copied_bytes = writer->dropped_end = statement->end;
}

GString *asm_writer_finish(struct asm_writer *writer)
{
	asm_writer_copy_to(writer, writer->file->size_bytes);
	return g_string_append_c(g_steal_pointer(&writer->text), '\n');
}

void asm_append(GString *text, const struct asm_file *file, const struct asm_statement *statement)
{
	g_string_append_len(text, file->text + statement->start, statement->end - statement->start);
	g_string_append_c(text, '\n');
}

void asm_append_section(GString *text, const struct asm_section *section)
{
	g_string_append_printf(text, ".section %.*s\n", ASM_PRINT(section->declaration));
}

bool asm_is_debug(const struct asm_file *file, const struct asm_statement *statement)
{
	const struct asm_section *section = file->sections->pdata[statement->section];

	/* gcc names an alias wherever it happens to be, and that may be in a debugging section. */
	if (section->is_debug)
		return !statement->switches_section && !statement->is_inline_asm &&
		       !asm_is_placeless(file, statement);
	return asm_is_directive(file, statement, ".loc");
}
