/* A call is a '(' after an operand. The same tokens also occur in casts, declarators, conditions and
 * unevaluated operands, which are told apart here. A mistake costs a trace some precision, never the program
 * its meaning. */
#include "instrumenter/function_calls.h"

#include <string.h>

#define BUILTIN_PREFIX "__builtin_"

/* Whether a token names a built-in that never becomes a call. */
static bool is_operator(const struct c_token *token)
{
	static const char *const operators[] = {
		"choose_expr", "constant_p", "expect",  "offsetof", "types_compatible_p",
		"unreachable", "va_arg",     "va_copy", "va_end",   "va_start",
		NULL,
	};

	return token->name && g_str_has_prefix(token->name->text, BUILTIN_PREFIX) &&
	       g_strv_contains(operators, token->name->text + strlen(BUILTIN_PREFIX));
}

static bool starts_type_name(int kind)
{
	return kind == C_TYPE || kind == C_TYPEDEF_NAME || kind == C_TYPEOF || kind == C_QUALIFIER ||
	       kind == C_STRUCT || kind == C_ENUM;
}

/* Whether the parentheses that open at `index` hold a value or arguments, and not a type or a condition. */
static bool is_operand(const struct c_tokens *tokens, uint32_t index)
{
	int before = index > 0 ? tokens->at[index - 1].kind : ';';

	return before != C_IF && before != C_WHILE && before != C_FOR && before != C_SWITCH &&
	       before != C_TYPE && before != C_ATTRIBUTE &&
	       !starts_type_name(tokens->at[c_tokens_skip_asides(tokens, index + 1)].kind);
}

static bool is_member(const struct c_tokens *tokens, uint32_t index)
{
	return index > 0 && tokens->at[index - 1].kind == C_MEMBER;
}

static bool opens_arguments(const struct c_tokens *tokens, uint32_t index)
{
	if (index == 0 || tokens->at[index].kind != '(')
		return false;

	const struct c_token *before = &tokens->at[index - 1];

	switch (before->kind) {
	case C_IDENTIFIER:
		return !is_operator(before) && is_operand(tokens, index);
	case C_TYPEDEF_NAME:
		return is_member(tokens, index - 1);
	case ')':
		return is_operand(tokens, before->partner) && is_operand(tokens, index);
	default:
		return before->kind == ']';
	}
}

/* The index after the attribute or unevaluated operand at `index`; `index` if there is none. */
static uint32_t skip_unevaluated(const struct c_tokens *tokens, uint32_t index)
{
	const struct c_token *token = &tokens->at[index];

	if ((token->kind == C_SIZEOF || token->kind == C_TYPEOF) && token[1].kind == '(')
		return token[1].partner + 1;
	return c_tokens_skip_attribute(tokens, index);
}

void function_calls_find(struct function_calls *calls, const struct c_tokens *tokens)
{
	uint32_t evaluated_from = 0;

	calls->tokens = tokens;
	calls->count_before = g_new0(uint32_t, tokens->count + 1);
	for (uint32_t i = 0; i < tokens->count; i++) {
		if (i >= evaluated_from)
			evaluated_from = skip_unevaluated(tokens, i);
		calls->count_before[i + 1] =
			calls->count_before[i] + (i >= evaluated_from && opens_arguments(tokens, i));
	}
}

void function_calls_clear(struct function_calls *calls)
{
	g_clear_pointer(&calls->count_before, g_free);
}

bool function_calls_within(const struct function_calls *calls, struct c_range range)
{
	return calls->count_before[range.end] > calls->count_before[range.first];
}

/* The function named before the arguments at `index`, as `f(` or `(f)(`; NULL for any other call. */
static struct c_name *direct_callee(const struct c_tokens *tokens, uint32_t index)
{
	uint32_t callee = index - 1;

	if (tokens->at[callee].kind == ')' && tokens->at[callee].partner + 2 == callee)
		callee--;

	const struct c_token *token = &tokens->at[callee];

	if (!token->name || is_member(tokens, callee) || g_str_has_prefix(token->name->text, BUILTIN_PREFIX))
		return NULL;
	return token->meaning == C_MEANS_FUNCTION || token->meaning == C_MEANS_NOTHING ? token->name : NULL;
}

static void list_range(const struct function_calls *calls, uint32_t first, uint32_t end, GPtrArray *names)
{
	for (uint32_t i = first; i < end; i++) {
		bool is_call = function_calls_within(calls, (struct c_range){i, i + 1});
		struct c_name *name = is_call ? direct_callee(calls->tokens, i) : NULL;

		if (name)
			g_ptr_array_add(names, name);
	}
}

void function_calls_list(const struct function_calls *calls, const struct c_statement *body, GPtrArray *names)
{
	uint32_t listed = body->range.first;

	for (const struct c_statement *child = body->first_child; child; child = child->next) {
		list_range(calls, listed, child->range.first, names);
		if (child->kind != C_FUNCTION_STATEMENT)
			function_calls_list(calls, child, names);
		listed = child->range.end;
	}
	list_range(calls, listed, body->range.end, names);
}
