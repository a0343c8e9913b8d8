/* Scopes (C11 6.2.1) as an undo log: a name holds its current meaning, and closing a scope puts back what
 * the scope's declarations hid. Looking a name up therefore costs nothing. */
#include "syntax/c_names.h"

struct shadowed {
	struct c_name *name;
	enum c_meaning meaning;
	unsigned depth;
};

void c_names_init(struct c_names *names, struct c_tokens *tokens)
{
	static const char *const builtin_types[] = {
		"__builtin_va_list", "__int128_t", "__uint128_t", "__fp16", "__bf16", "bool",
	};

	*names = (struct c_names){tokens, g_array_new(FALSE, FALSE, sizeof(struct shadowed)), 0};
	for (size_t i = 0; i < G_N_ELEMENTS(builtin_types); i++)
		c_tokens_intern(tokens, builtin_types[i])->meaning = C_MEANS_TYPE;
}

void c_names_clear(struct c_names *names)
{
	g_clear_pointer(&names->shadowed, g_array_unref);
}

void c_names_open_scope(struct c_names *names)
{
	names->depth++;
}

void c_names_close_scope(struct c_names *names)
{
	unsigned kept = names->shadowed->len;

	for (; kept > 0; kept--) {
		const struct shadowed *old = &g_array_index(names->shadowed, struct shadowed, kept - 1);

		if (old->depth < names->depth)
			break;
		old->name->meaning = old->meaning;
	}
	g_array_set_size(names->shadowed, kept);
	names->depth--;
}

void c_names_declare(struct c_names *names, uint32_t index, enum c_meaning meaning)
{
	struct c_token *token = &names->tokens->at[index];
	struct shadowed old = {token->name, token->name->meaning, names->depth};

	if (names->depth > 0)
		g_array_append_val(names->shadowed, old);
	token->meaning = token->name->meaning = meaning;
}

static uint32_t next_token(const struct c_tokens *tokens, uint32_t index)
{
	return c_tokens_skip_asides(tokens, index + 1);
}

/* The name that the parameter starting at `index` declares, or C_NO_TOKEN. */
static uint32_t find_parameter_name(struct c_names *names, uint32_t index)
{
	const struct c_tokens *tokens = names->tokens;
	bool typed = false;

	for (;; index = next_token(tokens, index)) {
		int kind = c_names_classify(names, index);
		uint32_t next = next_token(tokens, index);

		if (kind == C_IDENTIFIER || (kind == C_TYPEDEF_NAME && typed))
			return index;
		if (kind == ',' || kind == ')')
			return C_NO_TOKEN;
		if (kind == C_STRUCT || kind == C_ENUM || kind == C_TYPEOF || kind == C_ALIGNAS)
			index = tokens->at[next].kind == ')' ? index : c_tokens_step(tokens, next) - 1;
		else if (kind == '{' || kind == '[')
			index = tokens->at[index].partner;
		typed |= kind != C_QUALIFIER && kind != C_ALIGNAS;
	}
}

/* The start of the next element of a list that ends at `closing`; `closing` if there is none. */
static uint32_t next_element(const struct c_tokens *tokens, uint32_t index, uint32_t closing)
{
	while (index < closing && tokens->at[index].kind != ',')
		index = c_tokens_step(tokens, index);
	return index < closing ? next_token(tokens, index) : closing;
}

void c_names_declare_parameters(struct c_names *names, uint32_t index)
{
	const struct c_tokens *tokens = names->tokens;
	uint32_t closing = tokens->at[index].partner;

	for (index = next_token(tokens, index); index < closing;
	     index = next_element(tokens, index, closing)) {
		uint32_t name = find_parameter_name(names, index);

		if (name != C_NO_TOKEN)
			c_names_declare(names, name, C_MEANS_LOCAL);
	}
}

void c_names_declare_enumerators(struct c_names *names, uint32_t index)
{
	const struct c_tokens *tokens = names->tokens;

	index = next_token(tokens, index);
	if (tokens->at[index].name)
		index = next_token(tokens, index);
	if (tokens->at[index].kind == ':') {
		do
			index = next_token(tokens, index);
		while (tokens->at[index].name || tokens->at[index].kind == C_TYPE);
	}
	if (tokens->at[index].kind != '{')
		return;

	uint32_t closing = tokens->at[index].partner;

	for (index = next_token(tokens, index); index < closing; index = next_element(tokens, index, closing))
		if (tokens->at[index].name)
			c_names_declare(names, index, C_MEANS_CONSTANT);
}

static bool can_specify(int kind)
{
	switch (kind) {
	case C_IDENTIFIER:
	case C_TYPEDEF_NAME:
	case C_TYPEDEF:
	case C_EXTERN:
	case C_STATIC:
	case C_INLINE:
	case C_QUALIFIER:
	case C_ALIGNAS:
	case C_ATOMIC:
	case C_TYPE:
	case C_TYPEOF:
	case C_STRUCT:
	case C_ENUM:
		return true;
	default:
		return false;
	}
}

/* The text does not say which -std it is for, so the neighbours of a word like `asm` or `inline` must. */
static bool is_used_as_keyword(const struct c_tokens *tokens, uint32_t index)
{
	const struct c_token *token = &tokens->at[index];
	const struct c_token *next = &tokens->at[next_token(tokens, index)];
	int before = index > 0 ? token[-1].kind : ';';

	if (token->name->meaning != C_MEANS_NOTHING || before == C_MEMBER || before == C_GOTO ||
	    before == C_STRUCT || before == C_ENUM)
		return false;
	switch (token->kind) {
	case C_ASM:
		if (next->kind == '(')
			return next[1].kind == C_STRING;
		return next->kind == C_QUALIFIER || next->kind == C_INLINE || next->kind == C_GOTO;
	case C_INLINE:
	case C_QUALIFIER:
		if (next->kind == '(')
			return next[1].kind == '*' || tokens->at[next->partner + 1].kind == '(';
		return next->kind == '*' || can_specify(next->kind);
	case C_ALIGNAS:
		return next->kind == '(' && can_specify(tokens->at[next_token(tokens, next->partner)].kind);
	default:
		return next->kind == '(' && before != C_TYPE && before != C_TYPEDEF_NAME && before != '*';
	}
}

/* Compilers have hundreds of types built in, such as __Int8x8_t. An undeclared name that is followed by a
 * declarator can be nothing else. */
static bool is_used_as_type(const struct c_tokens *tokens, uint32_t index)
{
	int next = tokens->at[next_token(tokens, index)].kind;

	return next == '*' || can_specify(next);
}

int c_names_classify(struct c_names *names, uint32_t index)
{
	struct c_token *token = &names->tokens->at[index];

	/* 6.7.2.4: before a parenthesis, _Atomic is a type specifier. */
	if (token->kind == C_ATOMIC)
		token->kind = token[1].kind == '(' ? C_TYPEOF : C_QUALIFIER;
	if (!token->name)
		return token->kind;
	if (token->kind != C_IDENTIFIER && token->kind != C_TYPEDEF_NAME &&
	    is_used_as_keyword(names->tokens, index))
		return token->kind;

	token->meaning = token->name->meaning;
	bool is_type = token->meaning == C_MEANS_TYPE || token->meaning == C_MEANS_FUNCTION_TYPE ||
		       (token->meaning == C_MEANS_NOTHING && is_used_as_type(names->tokens, index));

	token->kind = is_type ? C_TYPEDEF_NAME : C_IDENTIFIER;
	return token->kind;
}
