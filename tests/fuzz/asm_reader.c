/* Any bytes are read as statements that lie in order within the text, and whose operands can be walked. */
#include "common/each.h"
#include "syntax/asm_file.h"

int LLVMFuzzerTestOneInput(const char *data, size_t size_bytes);

static void walk_operands(struct asm_text operands)
{
	struct asm_text rest = operands, symbol;

	while (asm_next_symbol(&rest, &symbol))
		g_free(asm_text_copy(symbol));
	while (operands.length)
		g_free(asm_text_copy(asm_next_operand(&operands)));
}

int LLVMFuzzerTestOneInput(const char *data, size_t size_bytes)
{
	OWNED(asm_file) file = asm_file_parse(data, size_bytes);
	uint32_t end = 0;

	FOR_EACH (struct asm_statement, statement, file->statements) {
		g_assert(end <= statement->start && statement->start <= statement->name_end);
		g_assert(statement->name_end <= statement->end && statement->end <= size_bytes);
		g_assert(statement->section < file->sections->len);
		end = statement->end;
		walk_operands(asm_operands(file, statement));
	}
	return 0;
}
