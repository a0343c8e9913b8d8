#include "syntax/asm_code.h"

#include "common/bytes.h"
#include "common/each.h"

static guint label_hash(const void *key)
{
	const struct asm_text *name = key;

	return (guint)hash_bytes(0, name->start, name->length);
}

static gboolean label_equal(const void *left, const void *right)
{
	const struct asm_text *a = left, *b = right;

	return a->length == b->length && memcmp(a->start, b->start, a->length) == 0;
}

struct asm_label *asm_code_find_label(const struct asm_code *code, struct asm_text name)
{
	return g_hash_table_lookup(code->labels, &name);
}

struct asm_label *asm_code_find_function(const struct asm_code *code, const char *symbol)
{
	g_autofree char *quoted = g_strconcat("\"", symbol, "\"", NULL);
	struct asm_label *label =
		asm_code_find_label(code, (struct asm_text){symbol, (uint32_t)strlen(symbol)});

	return label ? label : asm_code_find_label(code, (struct asm_text){quoted, (uint32_t)strlen(quoted)});
}

bool asm_is_code(const struct asm_file *file, const struct asm_statement *statement)
{
	return statement->kind == ASM_INSTRUCTION || asm_is_directive(file, statement, ".byte") ||
	       asm_is_directive(file, statement, ".value");
}

bool asm_is_alignment(const struct asm_file *file, const struct asm_statement *statement)
{
	return statement->kind == ASM_DIRECTIVE &&
	       ASM_TEXT_IN(asm_name(file, statement), ".p2align", ".align", ".balign");
}

bool asm_is_placeless(const struct asm_file *file, const struct asm_statement *statement)
{
	struct asm_text operands = asm_operands(file, statement);

	/* A size is usually a distance from here, but a variable's is a number. */
	if (asm_is_directive(file, statement, ".size"))
		return !memchr(operands.start, '-', operands.length);
	return statement->kind == ASM_DIRECTIVE &&
	       ASM_TEXT_IN(asm_name(file, statement), ".file", ".globl", ".type", ".hidden", ".weak",
			   ".protected", ".internal", ".local", ".comm", ".set", ".symver", ".weakref",
			   ".ident", ".cfi_sections", ".addrsig", ".addrsig_sym");
}

static void pin(struct asm_function *function, const char *cause)
{
	if (!function->why_whole)
		function->why_whole = cause;
}

void asm_code_pin_differences(const struct asm_code *code, struct asm_text operands, const char *cause)
{
	const char *minus = memchr(operands.start, '-', operands.length);

	for (struct asm_text symbol; minus && asm_next_symbol(&operands, &symbol);) {
		const struct asm_label *label = asm_code_find_label(code, symbol);

		if (label && symbol.start > minus)
			pin(label->function, cause);
	}
}

static void function_free(void *element)
{
	struct asm_function *function = element;

	g_array_unref(function->blocks);
	g_free(function);
}

static void add_function(struct asm_code *code, const struct asm_section *section)
{
	struct asm_text symbol;

	if (!asm_section_owner(code->file, section, &symbol))
		return;

	struct asm_function *function = g_new(struct asm_function, 1);

	*function = (struct asm_function){.section = section,
					  .symbol = symbol,
					  .blocks = g_array_new(FALSE, FALSE, sizeof(struct asm_block))};
	g_ptr_array_add(code->functions, code->by_section[section->index] = function);
	FOR_EACH (uint32_t, index, section->statements) {
		const struct asm_statement *statement = asm_statement_at(code->file, *index);
		struct asm_label label = {.name = asm_name(code->file, statement), .function = function};

		if (statement->kind == ASM_LABEL)
			g_hash_table_add(code->labels, g_memdup2(&label, sizeof label));
	}
}

static void note_references(struct asm_code *code, const struct asm_statement *statement)
{
	struct asm_text name = asm_name(code->file, statement),
			operands = asm_operands(code->file, statement), symbol;

	if (statement->kind == ASM_DIRECTIVE) {
		if (asm_text_is(name, ".loc") || asm_text_is(name, ".size") || asm_text_starts(name, ".cfi"))
			return;
		/* Inline assembly must put the compiler's syntax back. */
		code->is_intel_syntax |= asm_text_is(name, ".intel_syntax") && !statement->is_inline_asm;
		code->has_macros |= asm_text_is(name, ".macro") || asm_text_is(name, ".include");
	}
	for (struct asm_text rest = operands; asm_next_symbol(&rest, &symbol);) {
		struct asm_label *label =
			asm_text_starts(symbol, ".L") ? asm_code_find_label(code, symbol) : NULL;

		if (label) {
			label->is_target = true;
			label->references++;
		}
	}
	/* Exception tables and tables of computed gotos hold distances within a function. */
	asm_code_pin_differences(code, operands, "the distance between two of its labels matters");
}

/* Inline assembly is one opaque run inside a block. Plain instructions can move with that block. */
static void check_inline_asm(const struct asm_code *code, struct asm_function *function,
			     const struct asm_statement *statement)
{
	const struct asm_file *file = code->file;
	struct asm_text name = asm_name(file, statement), operands = asm_operands(file, statement), symbol;
	bool is_plain = statement->kind == ASM_LABEL
				? asm_text_starts(name, ".L") && !asm_code_find_label(code, name)->is_target
				: asm_is_code(file, statement) || asm_is_directive(file, statement, ".loc");

	if (statement->kind == ASM_INSTRUCTION)
		is_plain = x86_decode(file, statement).flow != X86_SHORT_BRANCH;
	while (asm_next_symbol(&operands, &symbol))
		is_plain &= !asm_text_is(symbol, ".");
	if (!is_plain || code->has_macros)
		pin(function, "its inline assembly has labels, directives or short jumps");
}

static void check_statement(const struct asm_code *code, struct asm_function *function,
			    const struct asm_statement *statement, bool is_before_entry)
{
	const struct asm_file *file = code->file;
	struct asm_text name = asm_name(file, statement);

	if (statement->is_inline_asm) {
		check_inline_asm(code, function, statement);
	} else if (asm_is_code(file, statement)) {
		function->is_opaque |= is_before_entry;
	} else if (statement->kind == ASM_LABEL) {
		if (!is_before_entry && !asm_text_starts(name, ".L"))
			pin(function, "it has a second entry, or a numbered label");
	} else if (!asm_text_is(name, ".loc") && !asm_text_starts(name, ".cfi") &&
		   !asm_text_is(name, ".size") && !asm_is_alignment(file, statement) &&
		   !asm_is_placeless(file, statement)) {
		function->is_opaque = true;
	}
}

/* What inline assembly puts in another section stays where it is in the file, and a reference such as `1b`
 * goes by that order. */
static void pin_section_visitors(const struct asm_code *code)
{
	FOR_EACH (struct asm_statement, statement, code->file->statements)
		if (statement->is_inline_asm && statement->switches_section &&
		    code->by_section[statement->section])
			pin(code->by_section[statement->section],
			    "its inline assembly writes to another section");
}

struct builder {
	const struct asm_code *code;
	struct asm_function *function;
	struct asm_block block;
	uint32_t code_end; /* the position after the block's last instruction */
};

static void end_block(struct builder *builder, uint32_t end)
{
	struct asm_block *block = &builder->block;

	block->end = end;
	g_array_append_val(builder->function->blocks, *block);
	*block = (struct asm_block){.start = end,
				    .first = end,
				    .last = end,
				    .ordinal = block->end_ordinal,
				    .end_ordinal = block->end_ordinal,
				    .target = ASM_NO_BLOCK};
}

/* Whether endbr64 comes next, with no way to reach it but through the statements from `position` on. */
static bool leads_to_landing(const struct builder *builder, uint32_t position)
{
	const struct asm_file *file = builder->code->file;

	for (; position < builder->function->section->statements->len; position++) {
		const struct asm_statement *statement =
			asm_function_statement(builder->code, builder->function, position);
		struct asm_text name = asm_name(file, statement);

		if (statement->is_inline_asm ||
		    (statement->kind == ASM_LABEL && asm_code_find_label(builder->code, name)->is_target))
			return false;
		if (asm_is_code(file, statement))
			return asm_text_is(name, "endbr64");
	}
	return false;
}

/* Debugging information marks a call's return address with the label that follows it. Hardening puts a trap
 * behind a jump or return, and endbr64 behind a call that may return by an indirect jump, as setjmp does.
 * All must stay there. */
static bool trails_block(const struct builder *builder, const struct asm_statement *statement,
			 uint32_t position)
{
	const struct asm_file *file = builder->code->file;
	struct asm_text name = asm_name(file, statement);

	if (builder->block.flow == X86_CALL && leads_to_landing(builder, position))
		return true;
	if (statement->kind == ASM_LABEL)
		return position == builder->code_end && builder->block.flow != X86_BRANCH &&
		       !asm_code_find_label(builder->code, name)->is_target;
	return asm_text_is(name, "int3") && !asm_block_falls_through(&builder->block);
}

static void add_instruction(struct builder *builder, const struct asm_statement *statement, uint32_t position)
{
	struct asm_function *function = builder->function;
	struct asm_block *block = &builder->block;
	struct x86_instruction instruction = x86_decode(builder->code->file, statement);

	if (block->end_ordinal++ == block->ordinal)
		block->first = position;
	builder->code_end = position + 1;
	function->shape =
		hash_bytes(function->shape, instruction.mnemonic.start, instruction.mnemonic.length);
	if (block->flow != X86_GOES_ON)
		return;
	block->last = position;
	if (statement->is_inline_asm)
		return;
	block->flow = instruction.flow;
	if (block->flow == X86_SHORT_BRANCH)
		pin(function, "it has a jump with no long form");
	/* A retpoline and a split stack both return to a place that they have worked out themselves. */
	function->is_opaque |=
		block->flow == X86_CALL && (asm_text_starts(instruction.operands, ".L") ||
					    asm_text_starts(instruction.operands, "__morestack"));
}

static void find_blocks(const struct asm_code *code, struct asm_function *function)
{
	struct builder builder = {.code = code, .function = function, .block = {.target = ASM_NO_BLOCK}};
	uint32_t count = function->section->statements->len;
	bool is_before_entry = true;

	for (uint32_t position = 0; position < count; position++) {
		const struct asm_statement *statement = asm_function_statement(code, function, position);
		struct asm_label *label = statement->kind == ASM_LABEL
						  ? asm_code_find_label(code, asm_name(code->file, statement))
						  : NULL;
		bool has_code = builder.block.end_ordinal > builder.block.ordinal;

		if (builder.block.flow != X86_GOES_ON && !trails_block(&builder, statement, position))
			end_block(&builder, position);
		else if (has_code && label && label->is_target && !statement->is_inline_asm)
			end_block(&builder, builder.code_end);
		check_statement(code, function, statement, is_before_entry);
		is_before_entry &= asm_name(code->file, statement).start != function->symbol.start;
		if (label) {
			label->ordinal = builder.block.end_ordinal;
			label->block = function->blocks->len;
		} else if (asm_is_code(code->file, statement)) {
			add_instruction(&builder, statement, position);
		}
	}
	/* What follows the last instruction goes in an empty block, so there always is one. */
	if (builder.block.end_ordinal > builder.block.ordinal)
		end_block(&builder, builder.block.flow == X86_GOES_ON ? builder.code_end : count);
	end_block(&builder, count);
}

static void find_targets(const struct asm_code *code, struct asm_function *function)
{
	FOR_EACH (struct asm_block, block, function->blocks) {
		if (block->flow != X86_JUMP && block->flow != X86_BRANCH)
			continue;
		struct asm_text operands =
			asm_operands(code->file, asm_function_statement(code, function, block->last));
		const struct asm_label *label =
			asm_text_starts(operands, ".L") ? asm_code_find_label(code, operands) : NULL;

		if (label && label->function == function)
			block->target = label->block;
		function->shape = hash_bytes(function->shape + block->end_ordinal, &block->target,
					     sizeof block->target);
	}
	function->shape += function->blocks->len;
	if (function->is_opaque)
		pin(function, "it holds data, or works out its own return address");
}

struct asm_code *asm_code_read(const struct asm_file *file)
{
	struct asm_code *code = g_new(struct asm_code, 1);

	*code = (struct asm_code){.file = file,
				  .functions = g_ptr_array_new_with_free_func(function_free),
				  .by_section = g_new0(struct asm_function *, file->sections->len),
				  .labels = g_hash_table_new_full(label_hash, label_equal, g_free, NULL)};
	FOR_EACH_POINTER (struct asm_section, section, file->sections)
		add_function(code, section);
	FOR_EACH_POINTER (struct asm_section, section, file->sections)
		if (!section->is_debug)
			FOR_EACH (uint32_t, index, section->statements)
				note_references(code, asm_statement_at(file, *index));
	pin_section_visitors(code);
	FOR_EACH_POINTER (struct asm_function, function, code->functions)
		find_blocks(code, function);
	FOR_EACH_POINTER (struct asm_function, function, code->functions)
		find_targets(code, function);
	return code;
}

void asm_code_free(struct asm_code *code)
{
	g_ptr_array_unref(code->functions);
	g_free(code->by_section);
	g_hash_table_unref(code->labels);
	g_free(code);
}
