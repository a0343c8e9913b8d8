#include "splitter/frames.h"

#include <inttypes.h>
#include <stdlib.h>

/* DWARF's numbers for x86-64: 16 integer registers, the return address, and 16 vector registers. */
enum { REGISTERS = 33, STACK_POINTER = 7, FIRST_VECTOR = 17, RETURN_ADDRESS_BYTES = 8 };
enum {
	DW_CFA_def_cfa_expression = 0x0f,
	DW_CFA_expression = 0x10,
	DW_CFA_val_expression = 0x16,
	DW_CFA_GNU_args_size = 0x2e
};

/* A rule is the directive that set it, or empty for the rule on entry. */
struct state {
	int frame_register;
	int64_t frame_offset;
	struct asm_text frame_expression; /* overrides the two above */
	struct asm_text argument_bytes;
	struct asm_text rules[REGISTERS];
};

static int64_t read_number(struct asm_text text)
{
	return strtoll(text.start, NULL, 0);
}

/* gcc writes numbers, and clang names. REGISTERS stands for any other register. */
static int read_register(struct asm_text text)
{
	static const char *const names[] = {"rax", "rdx", "rcx", "rbx", "rsi", "rdi", "rbp", "rsp", "r8",
					    "r9",  "r10", "r11", "r12", "r13", "r14", "r15", "rip"};
	struct asm_text name = text.length && text.start[0] == '%'
				       ? (struct asm_text){text.start + 1, text.length - 1}
				       : text;
	int64_t number = REGISTERS;

	if (name.length && g_ascii_isdigit(name.start[0]))
		number = read_number(name);
	else if (asm_text_starts(name, "xmm"))
		number = FIRST_VECTOR + strtol(name.start + strlen("xmm"), NULL, 10);
	for (int i = 0; i < (int)G_N_ELEMENTS(names); i++)
		if (asm_text_is(name, names[i]))
			number = i;
	return (int)CLAMP(number, 0, REGISTERS);
}

static bool set_rule(struct state *state, struct asm_text operand, struct asm_text rule)
{
	int number = read_register(operand);

	if (number < REGISTERS)
		state->rules[number] = rule;
	return number < REGISTERS;
}

static bool follow_escape(struct state *state, struct asm_text operands, struct asm_text whole)
{
	switch (read_number(asm_next_operand(&operands))) {
	case DW_CFA_def_cfa_expression:
		state->frame_expression = whole;
		return true;
	case DW_CFA_GNU_args_size:
		state->argument_bytes = whole;
		return true;
	case DW_CFA_expression:
	case DW_CFA_val_expression:
		return set_rule(state, asm_next_operand(&operands), whole);
	default:
		return false;
	}
}

static bool follow(struct state *state, GArray *remembered, const struct asm_file *file,
		   const struct asm_statement *statement)
{
	struct asm_text name = asm_name(file, statement), operands = asm_operands(file, statement);
	struct asm_text whole = {name.start, statement->end - statement->start};

	if (asm_text_is(name, ".cfi_def_cfa_offset")) {
		state->frame_offset = read_number(operands);
	} else if (asm_text_is(name, ".cfi_adjust_cfa_offset")) {
		state->frame_offset += read_number(operands);
	} else if (ASM_TEXT_IN(name, ".cfi_def_cfa", ".cfi_def_cfa_register")) {
		state->frame_register = read_register(asm_next_operand(&operands));
		state->frame_offset = operands.length ? read_number(operands) : state->frame_offset;
		state->frame_expression = (struct asm_text){0};
		return state->frame_register < REGISTERS;
	} else if (ASM_TEXT_IN(name, ".cfi_offset", ".cfi_register", ".cfi_undefined", ".cfi_same_value")) {
		return set_rule(state, asm_next_operand(&operands), whole);
	} else if (asm_text_is(name, ".cfi_restore")) {
		return set_rule(state, operands, (struct asm_text){0});
	} else if (asm_text_is(name, ".cfi_remember_state")) {
		g_array_append_val(remembered, *state);
	} else if (asm_text_is(name, ".cfi_restore_state") && remembered->len) {
		*state = g_array_index(remembered, struct state, remembered->len - 1);
		g_array_set_size(remembered, remembered->len - 1);
	} else if (asm_text_is(name, ".cfi_escape")) {
		return follow_escape(state, operands, whole);
	} else {
		return ASM_TEXT_IN(name, ".cfi_endproc", ".cfi_sections");
	}
	return true;
}

struct frames *frames_read(const struct asm_code *code, const struct asm_function *function)
{
	uint32_t count = function->section->statements->len;
	OWNED(frames) frames = g_new(struct frames, 1);
	g_autoptr(GArray) remembered = g_array_new(FALSE, FALSE, sizeof(struct state));
	struct state state = {.frame_register = STACK_POINTER, .frame_offset = RETURN_ADDRESS_BYTES};
	bool has_changed = false;

	*frames = (struct frames){g_array_new(FALSE, FALSE, sizeof state), g_new(frame_state, count + 1),
				  false};
	g_array_append_val(frames->states, state);
	for (uint32_t position = 0; position < count; position++) {
		const struct asm_statement *statement = asm_function_statement(code, function, position);

		if (has_changed && asm_is_code(code->file, statement)) {
			g_array_append_val(frames->states, state);
			has_changed = false;
		}
		frames->at[position] = frames->states->len - 1;
		if (statement->kind != ASM_DIRECTIVE ||
		    !asm_text_starts(asm_name(code->file, statement), ".cfi"))
			continue;
		if (asm_is_directive(code->file, statement, ".cfi_startproc") && !frames->is_present &&
		    statement->end == statement->name_end)
			frames->is_present = true;
		else if (follow(&state, remembered, code->file, statement))
			has_changed = true;
		else
			return NULL;
	}
	frames->at[count] = frames->states->len - 1;
	return g_steal_pointer(&frames);
}

void frames_free(struct frames *frames)
{
	g_array_unref(frames->states);
	g_free(frames->at);
	g_free(frames);
}

static bool texts_equal(struct asm_text a, struct asm_text b)
{
	return a.length == b.length && (!a.length || memcmp(a.start, b.start, a.length) == 0);
}

static void append_frame_change(GString *text, const struct state *from, const struct state *to)
{
	if (to->frame_expression.length) {
		if (!texts_equal(from->frame_expression, to->frame_expression))
			g_string_append_printf(text, "%.*s\n", ASM_PRINT(to->frame_expression));
	} else if (from->frame_expression.length || from->frame_register != to->frame_register) {
		g_string_append_printf(text, ".cfi_def_cfa %d,%" PRId64 "\n", to->frame_register,
				       to->frame_offset);
	} else if (from->frame_offset != to->frame_offset) {
		g_string_append_printf(text, ".cfi_def_cfa_offset %" PRId64 "\n", to->frame_offset);
	}
}

void frames_append_change(GString *text, const struct frames *frames, frame_state from, frame_state to)
{
	const struct state *old = &g_array_index(frames->states, struct state, from);
	const struct state *new = &g_array_index(frames->states, struct state, to);

	if (from == to)
		return;
	append_frame_change(text, old, new);
	for (int i = 0; i < REGISTERS; i++) {
		if (texts_equal(old->rules[i], new->rules[i]))
			continue;
		if (new->rules[i].length)
			g_string_append_printf(text, "%.*s\n", ASM_PRINT(new->rules[i]));
		else
			g_string_append_printf(text, ".cfi_restore %d\n", i);
	}
	if (texts_equal(old->argument_bytes, new->argument_bytes))
		return;
	if (new->argument_bytes.length)
		g_string_append_printf(text, "%.*s\n", ASM_PRINT(new->argument_bytes));
	else
		g_string_append_printf(text, ".cfi_escape %d,0\n", DW_CFA_GNU_args_size);
}
