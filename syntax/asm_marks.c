/* A mark covers what a block calls, its constants and its kinds of instruction. It leaves out what changes
 * with any edit nearby: registers, offsets, moves, and the sense of a branch. */
#include "syntax/asm_marks.h"

#include "common/bytes.h"

static bool only_moves(struct asm_text mnemonic)
{
	static const char *const starts[] = {"mov", "lea", "pus", "pop", "xor", "nop"};

	for (size_t i = 0; mnemonic.length >= 3 && i < G_N_ELEMENTS(starts); i++)
		if (memcmp(mnemonic.start, starts[i], 3) == 0)
			return true;
	return false;
}

static uint64_t add_instruction(uint64_t mark, struct x86_instruction instruction)
{
	struct asm_text operand = asm_next_operand(&instruction.operands);
	bool is_telling = operand.length &&
			  (instruction.flow == X86_CALL ? *operand.start != '*' : *operand.start == '$');

	if (instruction.flow == X86_JUMP || only_moves(instruction.mnemonic))
		return mark;
	if (instruction.flow == X86_BRANCH)
		return hash_text(mark, "branch");
	return hash_bytes(hash_bytes(mark, instruction.mnemonic.start, instruction.mnemonic.length),
			  operand.start, is_telling ? operand.length : 0);
}

char *asm_marks_list(const struct asm_code *code, const struct asm_function *function)
{
	GString *marks = g_string_new(NULL);

	for (uint32_t i = 0; i + 1 < function->blocks->len; i++) {
		const struct asm_block *block = asm_block_at(function, i);
		uint64_t mark = 0;

		for (uint32_t position = block->first; position <= block->last; position++) {
			const struct asm_statement *statement =
				asm_function_statement(code, function, position);

			if (statement->kind == ASM_INSTRUCTION)
				mark = add_instruction(mark, x86_decode(code->file, statement));
		}
		if (i)
			g_string_append_c(marks, ' ');
		for (int letter = 0; letter < 3; letter++, mark /= 26)
			g_string_append_c(marks, (char)('a' + mark % 26));
	}
	return g_string_free(marks, FALSE);
}
