#include "instrumenter/block_tracers.h"

#include "common/each.h"
#include "common/site.h"
#include "instrumenter/gates.h"
#include "syntax/asm_marks.h"
#include "syntax/asm_writer.h"

/* How many blocks to follow before the flags are taken to be in use. */
enum { FLAGS_REACH = 8 };

/* How many blocks one tracer may record before its own. */
enum { IMPLIED_LIMIT = 3 };

#define GATE GATES_SYMBOL "+%1$u(%%rip)"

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
	uint32_t implied_count, implied[IMPLIED_LIMIT]; /* the sites of the blocks that must have just run */
};

static uint32_t count_ways_in(const struct asm_code *code, const struct asm_function *function,
			      uint32_t index)
{
	const struct asm_block *block = asm_block_at(function, index);
	uint32_t count = asm_block_falls_through(asm_block_at(function, index - 1));

	for (uint32_t position = block->start; position < block->end; position++) {
		const struct asm_statement *statement = asm_function_statement(code, function, position);

		if (statement->kind == ASM_LABEL)
			count += asm_code_find_label(code, asm_name(code->file, statement))->references;
	}
	return count;
}

/* Whether a block ends in a forward branch and is the only way to both sides, whose tracers can record it. */
static bool is_implied(const struct asm_code *code, const struct asm_function *function, uint32_t index)
{
	const struct asm_block *block = asm_block_at(function, index);

	if (function->why_whole || block->flow != X86_BRANCH || block->target <= index + 1 ||
	    block->target >= function->blocks->len - 1)
		return false;
	for (uint32_t position = block->start; position < block->end; position++)
		if (asm_function_statement(code, function, position)->is_inline_asm)
			return false;
	return count_ways_in(code, function, index + 1) == 1 &&
	       count_ways_in(code, function, block->target) == 1;
}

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

static void append_hit(GString *stubs, uint32_t site)
{
	g_string_append_printf(stubs, "leaq " GATE ",%%rdi;call slicer_hit\n", site);
}

static void append_stub(GString *stubs, const struct tracer *tracer)
{
	g_string_append_printf(stubs, ".Lslicer_stub%u:leaq -128(%%rsp),%%rsp\n", tracer->site);
	if (tracer->keeps_flags)
		g_string_append_printf(stubs,
				       "pushq %%rcx;movzbl " GATE ",%%ecx;jrcxz .Lslicer_shut%1$u;pushfq\n",
				       tracer->site);
	g_string_append(stubs, "pushq %rdi\n");
	for (uint32_t i = 0; i < tracer->implied_count; i++)
		append_hit(stubs, tracer->implied[i]);
	append_hit(stubs, tracer->site);
	g_string_append(stubs, "popq %rdi\n");
	if (tracer->keeps_flags)
		g_string_append_printf(stubs, "popfq\n.Lslicer_shut%u:popq %%rcx\n", tracer->site);
	g_string_append_printf(stubs, "leaq 128(%%rsp),%%rsp;jmp .Lslicer_back%u\n", tracer->site);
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

static void plan_function(const struct asm_code *code, const struct asm_function *function,
			  uint32_t first_site, GArray *tracers, GString *stubs)
{
	g_autofree struct tracer *planned = g_new0(struct tracer, function->blocks->len);

	for (uint32_t i = 0; i + 1 < function->blocks->len; i++) {
		const struct asm_block *block = asm_block_at(function, i);
		struct tracer tracer = planned[i];

		tracer.site = first_site + i;
		if (tracer.implied_count < IMPLIED_LIMIT && is_implied(code, function, i)) {
			tracer.implied[tracer.implied_count++] = tracer.site;
			planned[i + 1] = planned[block->target] = tracer;
			continue;
		}
		tracer.offset = find_offset(code, function, block);
		tracer.keeps_flags = flags_are_live(code, function, i, FLAGS_REACH);
		g_array_append_val(tracers, tracer);
		append_stub(stubs, &tracer);
	}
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
		plan_function(code, function, first_site, tracers, stubs);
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
