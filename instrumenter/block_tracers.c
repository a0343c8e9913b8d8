#include "instrumenter/block_tracers.h"

#include "common/each.h"
#include "common/site.h"
#include "instrumenter/gates.h"
#include "syntax/asm_marks.h"
#include "syntax/asm_writer.h"

/* How many blocks to follow before the flags are taken to be in use. */
enum { FLAGS_REACH = 8 };

#define GATE GATES_SYMBOL "+%1$u(%%rip)"
#define CALL_RUNTIME "pushq %%rdi;leaq " GATE ",%%rdi;call slicer_hit;popq %%rdi\n"
#define STUB(body) \
	".Lslicer_stub%1$u:leaq -128(%%rsp),%%rsp\n" body "leaq 128(%%rsp),%%rsp;jmp .Lslicer_back%1$u\n"

static bool flags_are_live(const struct asm_code *code, const struct asm_function *function, uint32_t index,
			   int reach)
{
	const struct asm_block *block = asm_block_at(function, index);
	struct x86_instruction instruction = {.operands = {"", 0}};

	if (block->ordinal == block->end_ordinal)
		return false;
	for (uint32_t position = block->first; position <= block->last; position++) {
		const struct asm_statement *statement = asm_function_statement(code, function, position);

		if (!asm_is_code(code->file, statement))
			continue;
		if (statement->is_inline_asm || statement->kind != ASM_INSTRUCTION)
			return true;
		instruction = x86_decode(code->file, statement);
		if (x86_flags_use(instruction.mnemonic) != X86_FLAGS_KEPT)
			return x86_flags_use(instruction.mnemonic) == X86_FLAGS_READ;
	}
	if (block->flow == X86_RETURN)
		return false;
	/* Only a plain tail call is known to need no flags. */
	if (block->flow == X86_JUMP && block->target == ASM_NO_BLOCK)
		return code->is_intel_syntax || !g_ascii_isalpha(instruction.operands.start[0]);
	return !reach ||
	       flags_are_live(code, function, block->flow == X86_JUMP ? block->target : index + 1, reach - 1);
}

struct tracer {
	uint32_t offset; /* in the text */
	uint32_t site;
	bool keeps_flags;
};

/* An indirect branch must land on endbr64, so the tracer comes after it. Inline assembly may rely on what
 * stands at its labels, so the tracer comes before all of that. */
static uint32_t find_offset(const struct asm_code *code, const struct asm_function *function,
			    const struct asm_block *block)
{
	const struct asm_statement *first = asm_function_statement(code, function, block->first);

	if (asm_text_is(asm_name(code->file, first), "endbr64") && !first->is_inline_asm)
		return first->end;
	for (uint32_t position = block->start; position < block->first; position++)
		if (asm_function_statement(code, function, position)->is_inline_asm)
			return asm_function_statement(code, function, position)->start;
	return first->start;
}

static void append_stub(GString *stubs, const struct tracer *tracer)
{
	if (tracer->keeps_flags)
		g_string_append_printf(stubs,
				       STUB("pushq %%rcx;movzbl " GATE ",%%ecx;jrcxz .Lslicer_shut%1$u\n"
					    "pushfq;" CALL_RUNTIME "popfq\n.Lslicer_shut%1$u:popq %%rcx\n"),
				       tracer->site);
	else
		g_string_append_printf(stubs, STUB(CALL_RUNTIME), tracer->site);
}

static void append_tracer(GString *text, const struct asm_code *code, const struct tracer *tracer)
{
	g_string_append(text, code->is_intel_syntax ? "\n.att_syntax\n" : "\n");
	if (tracer->keeps_flags)
		g_string_append_printf(text, "jmp .Lslicer_stub%1$u\n.Lslicer_back%1$u:\n", tracer->site);
	else
		g_string_append_printf(text, "cmpb $0," GATE ";jne .Lslicer_stub%1$u\n.Lslicer_back%1$u:\n",
				       tracer->site);
	if (code->is_intel_syntax)
		g_string_append(text, ".intel_syntax noprefix\n");
}

static int compare_offsets(const void *a, const void *b)
{
	return COMPARE(((const struct tracer *)a)->offset, ((const struct tracer *)b)->offset);
}

/* Stubs lie outside the function's unwind entry, so an unwinder that meets one stops instead of going
 * astray. They share its section, so the linker drops them with it. */
static GArray *plan_tracers(const struct asm_code *code, GArray *functions, GString *stubs)
{
	GArray *tracers = g_array_new(FALSE, FALSE, sizeof(struct tracer));
	uint32_t first_site = 0;

	FOR_EACH_POINTER (struct asm_function, function, code->functions) {
		if (function->is_opaque)
			continue;
		struct traced_function traced = {asm_text_copy(function->symbol),
						 asm_marks_list(code, function), function->shape,
						 function->blocks->len};

		g_array_append_val(functions, traced);
		asm_append_section(stubs, function->section);
		for (uint32_t i = 0; i + 1 < function->blocks->len; i++) {
			struct tracer tracer = {find_offset(code, function, asm_block_at(function, i)),
						first_site + i,
						flags_are_live(code, function, i, FLAGS_REACH)};

			g_array_append_val(tracers, tracer);
			append_stub(stubs, &tracer);
		}
		first_site += function->blocks->len;
	}
	g_array_sort(tracers, compare_offsets);
	return tracers;
}

GString *block_tracers_insert(const struct asm_code *code, GArray *functions)
{
	g_autoptr(GString) stubs = g_string_new(".att_syntax\n.hidden slicer_hit\n");
	g_autoptr(GArray) tracers = plan_tracers(code, functions, stubs);
	struct asm_writer writer = asm_writer_begin(code->file);
	guint next = 0;

	FOR_EACH (struct asm_statement, statement, code->file->statements) {
		const struct tracer *tracer =
			next < tracers->len ? &g_array_index(tracers, struct tracer, next) : NULL;

		if (tracer && tracer->offset <= statement->start) {
			asm_writer_copy_to(&writer, tracer->offset);
			append_tracer(writer.text, code, tracer);
			next++;
		}
		if (asm_is_debug(code->file, statement))
			asm_writer_drop(&writer, statement);
	}

	GString *text = asm_writer_finish(&writer);

	return tracers->len ? g_string_append_len(text, stubs->str, (gssize)stubs->len) : text;
}
