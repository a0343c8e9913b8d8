#include "splitter/calls.h"

#include "common/unit.h"

char *calls_bind(const struct asm_code *code, const struct asm_function *function,
		 const struct profile *profile, uint32_t index, GHashTable *bound_symbols)
{
	const struct asm_block *block = asm_block_at(function, index);

	if ((block->flow != X86_CALL && block->flow != X86_JUMP) || code->is_intel_syntax ||
	    profile_heat(profile, index).tier != TIER_SERVING)
		return NULL;

	struct asm_text operands =
				asm_operands(code->file, asm_function_statement(code, function, block->last)),
			rest = operands, symbol;

	if (!asm_next_symbol(&rest, &symbol) || symbol.start != operands.start ||
	    (rest.length && !asm_text_is(rest, "@PLT")))
		return NULL;

	g_autofree char *name = asm_text_copy(symbol);

	/* The linker rewrites the code around this one by pattern. */
	if (!g_hash_table_contains(bound_symbols, name) || g_str_equal(name, "__tls_get_addr"))
		return NULL;
	return g_strdup_printf("%s *%s@GOTPCREL(%%rip)", block->flow == X86_CALL ? "call" : "jmp", name);
}
