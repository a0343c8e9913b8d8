#include "splitter/slice_writer.h"

#include "splitter/calls.h"
#include "splitter/spans.h"
#include "syntax/asm_writer.h"

#include <stdlib.h>

/* What compilers align code to for speed alone, as a power of two. */
enum { USUAL_ALIGNMENT = 4 };

struct slice_writer {
	GString *text;
	const struct asm_code *code;
	const struct slicing *slicing;
	const struct asm_function *function;
	const struct frames *frames;
	const struct slice_options *options;
	uint32_t section;
	frame_state state;
};

char *slice_symbol(const struct slicing *slicing, uint32_t slice)
{
	g_autofree char *function = asm_text_copy(slicing->function->symbol);

	if (!slice)
		return g_steal_pointer(&function);
	if (slicing->has_rest && slice + 1 == slicing->slice_count)
		return g_strconcat(function, ".slice.rest", NULL);
	return g_strdup_printf("%s.slice.%u", function, slice);
}

static void change_state(struct slice_writer *writer, uint32_t position)
{
	frames_append_change(writer->text, writer->frames, writer->state, writer->frames->at[position]);
	writer->state = writer->frames->at[position];
}

static bool is_empty(const struct slice_writer *writer, uint32_t block)
{
	return block + 1 == writer->function->blocks->len;
}

static void append_jump(struct slice_writer *writer, const char *mnemonic, uint32_t block)
{
	g_string_append_printf(writer->text, "%s " BLOCK_START_LABEL "\n", mnemonic, writer->section, block);
}

/* A branch is turned round if its target comes next, or if it would mostly fall into a second jump. */
static bool is_inverted(const struct slice_writer *writer, uint32_t index)
{
	const struct asm_block *block = asm_block_at(writer->function, index);
	struct block_heat heat = profile_heat(writer->slicing->profile, index);

	return block->flow == X86_BRANCH && block->target != ASM_NO_BLOCK &&
	       !slicing_adjoins(writer->slicing, index, index + 1) &&
	       (slicing_adjoins(writer->slicing, index, block->target) || heat.falls > heat.count / 2);
}

/* A jump with a trap behind it stays. */
static bool loses_jump(const struct slice_writer *writer, uint32_t index)
{
	const struct asm_block *block = asm_block_at(writer->function, index);

	if (block->flow != X86_JUMP || !slicing_adjoins(writer->slicing, index, block->target))
		return false;
	for (uint32_t position = block->last + 1; position < block->end; position++)
		if (asm_is_code(writer->code->file,
				asm_function_statement(writer->code, writer->function, position)))
			return false;
	return true;
}

static void append_instruction(struct slice_writer *writer, uint32_t index, uint32_t position)
{
	const struct asm_statement *statement =
		asm_function_statement(writer->code, writer->function, position);
	bool is_last = position == asm_block_at(writer->function, index)->last;

	g_autofree char *bound =
		is_last ? calls_bind(writer->code, writer->function, writer->slicing->profile, index,
				     writer->options->bound_symbols)
			: NULL;

	if (is_last && loses_jump(writer, index))
		return;
	change_state(writer, position);
	if (is_last && is_inverted(writer, index))
		append_jump(writer, x86_opposite(x86_decode(writer->code->file, statement).mnemonic),
			    index + 1);
	else if (bound)
		g_string_append_printf(writer->text, "%s\n", bound);
	else
		asm_append(writer->text, writer->code->file, statement);
}

/* gcc writes .align for what the source asked for and .p2align for speed. clang's are all alike. */
static bool keeps_alignment(const struct slice_writer *writer, const struct asm_statement *statement)
{
	const struct asm_file *file = writer->code->file;

	return statement->start < (uint32_t)(writer->function->symbol.start - file->text) &&
	       (writer->options->keeps_entry_alignment || !asm_is_directive(file, statement, ".p2align") ||
		strtol(asm_operands(file, statement).start, NULL, 0) > USUAL_ALIGNMENT);
}

/* The position from which a block's rows would describe no instruction. */
static uint32_t find_last_row(const struct slice_writer *writer, uint32_t index)
{
	const struct asm_block *block = asm_block_at(writer->function, index);
	uint32_t position = block->last;

	if (is_empty(writer, index))
		return block->start;
	while (loses_jump(writer, index) && position > block->start &&
	       !asm_is_code(writer->code->file,
			    asm_function_statement(writer->code, writer->function, position - 1)))
		position--;
	return position;
}

static void append_body(struct slice_writer *writer, uint32_t index)
{
	const struct asm_file *file = writer->code->file;
	const struct asm_block *block = asm_block_at(writer->function, index);
	uint32_t last_row = find_last_row(writer, index);

	for (uint32_t position = block->start; position < block->end; position++) {
		const struct asm_statement *statement =
			asm_function_statement(writer->code, writer->function, position);

		if (asm_is_code(file, statement))
			append_instruction(writer, index, position);
		else if (statement->kind == ASM_LABEL)
			asm_append(writer->text, file, statement);
		else if (writer->options->lines && asm_is_directive(file, statement, ".loc"))
			lines_append_moved(writer->options->lines, writer->text, statement,
					   position < last_row);
	}
}

static void append_block(struct slice_writer *writer, uint32_t index)
{
	const struct asm_block *block = asm_block_at(writer->function, index);
	struct lines *lines = writer->options->lines;
	bool has_code = block->end_ordinal - block->ordinal > loses_jump(writer, index);
	uint32_t next = is_inverted(writer, index) ? block->target : index + 1;

	if (writer->slicing->blocks[index].is_aligned)
		g_string_append_printf(writer->text, ".p2align %d\n", USUAL_ALIGNMENT);
	g_string_append_printf(writer->text, BLOCK_START_LABEL ":\n", writer->section, index);
	if (lines && has_code && index &&
	    (!slicing_adjoins(writer->slicing, index - 1, index) || loses_jump(writer, index - 1)))
		lines_append_inherited(lines, writer->text, writer->function, block);
	append_body(writer, index);
	if (lines)
		g_string_append_printf(writer->text, BLOCK_END_LABEL ":\n", writer->section, index);
	/* Control never reaches the labels after the last instruction. */
	if (!is_empty(writer, index) && asm_block_falls_through(block) && !is_empty(writer, next) &&
	    !slicing_adjoins(writer->slicing, index, next)) {
		change_state(writer, asm_block_at(writer->function, next)->first);
		append_jump(writer, "jmp", next);
	}
	if (lines)
		g_string_append_printf(writer->text, BLOCK_EXIT_LABEL ":\n", writer->section, index);
}

static void begin_slice(struct slice_writer *writer, uint32_t slice, const char *symbol)
{
	const struct asm_block *entry = asm_block_at(writer->function, 0);

	if (slice) {
		g_string_append_printf(
			writer->text,
			".section \".text.%1$s\",\"ax\",@progbits\n.type \"%1$s\",@function\n\"%1$s\":\n",
			symbol);
	} else {
		asm_append_section(writer->text, writer->function->section);
		for (uint32_t position = entry->start; position < entry->first; position++) {
			const struct asm_statement *statement =
				asm_function_statement(writer->code, writer->function, position);

			if (asm_is_alignment(writer->code->file, statement) &&
			    keeps_alignment(writer, statement))
				asm_append(writer->text, writer->code->file, statement);
		}
	}
	g_string_append_printf(writer->text, ".Lslicer_slice%u_%u:\n%s", writer->section, slice,
			       writer->frames->is_present ? ".cfi_startproc\n" : "");
	writer->state = 0;
}

void slices_write(GString *text, const struct asm_code *code, const struct slicing *slicing,
		  const struct frames *frames, const struct slice_options *options)
{
	const struct asm_function *function = slicing->function;
	struct slice_writer writer = {
		text, code, slicing, function, frames, options, function->section->index, 0};

	for (uint32_t slice = 0, rank = 0; slice < slicing->slice_count; slice++) {
		g_autofree char *symbol = slice_symbol(slicing, slice);

		begin_slice(&writer, slice, symbol);
		while (rank < function->blocks->len && slicing->blocks[slicing->order[rank]].slice == slice)
			append_block(&writer, slicing->order[rank++]);
		g_string_append_printf(text, "%s.size \"%s\",.-.Lslicer_slice%u_%u\n",
				       frames->is_present ? ".cfi_endproc\n" : "", symbol, writer.section,
				       slice);
	}
}
