/* Feeds tokens to c_grammar.y, and builds a struct c_syntax from what it recognizes. */
#include "syntax/c_parser.h"

#include <string.h>

struct open_declaration {
	struct c_declaration *declaration;
	struct c_declarator *latest;
	bool has_tag;
	bool has_function_type; /* the specifiers name one, so a bare name declares a function */
};

static void *node_new(struct c_parser *parser, size_t size_bytes)
{
	void *node = g_malloc0(size_bytes);

	g_ptr_array_add(parser->syntax->nodes, node);
	return node;
}

static void fail(struct c_parser *parser, uint32_t index, const char *cause)
{
	if (!parser->error)
		c_token_blame(&parser->syntax->tokens.at[index], cause, &parser->error);
}

int c_yylex(C_YYSTYPE *value, struct c_range *range, struct c_parser *parser)
{
	const struct c_tokens *tokens = &parser->syntax->tokens;
	uint32_t index = c_tokens_skip_asides(tokens, parser->next);
	int kind = c_names_classify(&parser->names, index);

	if (parser->error)
		return C_C_YYerror;
	value->C_IDENTIFIER = index;
	*range = (struct c_range){parser->next, index + 1};
	parser->next = index + 1;
	/* An enum can stand in a member list or an expression, which the grammar does not look into. */
	if (kind == C_ENUM)
		c_names_declare_enumerators(&parser->names, index);
	if (kind == '(' && tokens->at[c_tokens_skip_asides(tokens, index + 1)].kind == '{')
		return C_BLOCK_PARENTHESIS;
	return kind;
}

static void fail_on_nesting(struct c_parser *parser, uint32_t index)
{
	g_autofree char *cause = g_strdup_printf("nested more than %d levels deep", C_MAX_NESTING);

	fail(parser, index, cause);
}

static void fail_on_latest_token(struct c_parser *parser)
{
	const struct c_tokens *tokens = &parser->syntax->tokens;
	const struct c_token *token = &tokens->at[parser->next - 1];
	g_autofree char *spelling =
		g_utf8_make_valid(tokens->text + token->offset, MIN(token->size_bytes, 40));
	g_autofree char *cause = g_strdup_printf("unexpected '%s'", spelling);

	fail(parser, parser->next - 1, token->kind == C_END ? "unexpected end of file" : cause);
}

void c_yyerror(const struct c_range *range, struct c_parser *parser, const char *message)
{
	/* This is how bison says that its stack has reached YYMAXDEPTH. */
	if (strcmp(message, "memory exhausted") == 0)
		fail_on_nesting(parser, parser->next - 1);
	else
		fail_on_latest_token(parser);
}

static struct open_declaration *innermost(struct c_parser *parser)
{
	return &g_array_index(parser->open, struct open_declaration, parser->open->len - 1);
}

static struct c_declaration *declaration_new(struct c_parser *parser, struct c_range specifiers)
{
	struct c_declaration *declaration = node_new(parser, sizeof(*declaration));

	declaration->specifiers =
		(struct c_specifiers){specifiers, C_NO_TOKEN, C_NO_TOKEN, C_NO_TOKEN, C_NO_TOKEN, false};
	return declaration;
}

static void note_specifier(struct open_declaration *open, const struct c_token *token, uint32_t index)
{
	struct c_specifiers *specifiers = &open->declaration->specifiers;

	switch (token->kind) {
	case C_STATIC:
		specifiers->static_at = index;
		break;
	case C_EXTERN:
		specifiers->extern_at = index;
		break;
	case C_INLINE:
		specifiers->inline_at = index;
		break;
	case C_TYPEDEF:
		specifiers->typedef_at = index;
		break;
	case '{':
		specifiers->defines_tag = true;
		break;
	case C_TYPEDEF_NAME:
		open->has_function_type = token->meaning == C_MEANS_FUNCTION_TYPE && !open->has_tag;
		break;
	case C_STRUCT:
	case C_ENUM:
		open->has_tag = true;
		break;
	case C_TYPEOF:
		open->has_function_type =
			token[1].partner == index + 3 &&
			(token[2].meaning == C_MEANS_FUNCTION || token[2].meaning == C_MEANS_FUNCTION_TYPE);
		break;
	default:
		break;
	}
}

void c_parser_begin_declaration(struct c_parser *parser, struct c_range specifiers)
{
	const struct c_tokens *tokens = &parser->syntax->tokens;

	specifiers.end = c_tokens_skip_asides(tokens, specifiers.end);
	struct open_declaration open = {.declaration = declaration_new(parser, specifiers)};

	for (uint32_t i = specifiers.first; i < specifiers.end; i = c_tokens_step(tokens, i))
		note_specifier(&open, &tokens->at[i], i);
	g_array_append_val(parser->open, open);
}

struct c_declaration *c_parser_end_declaration(struct c_parser *parser)
{
	struct c_declaration *declaration = innermost(parser)->declaration;

	g_array_set_size(parser->open, parser->open->len - 1);
	return declaration;
}

static enum c_meaning meaning_of(const struct c_specifiers *specifiers, bool is_function, bool in_block)
{
	if (specifiers->typedef_at != C_NO_TOKEN)
		return is_function ? C_MEANS_FUNCTION_TYPE : C_MEANS_TYPE;
	if (is_function)
		return C_MEANS_FUNCTION;
	return in_block && specifiers->extern_at == C_NO_TOKEN ? C_MEANS_LOCAL : C_MEANS_GLOBAL;
}

void c_parser_declare(struct c_parser *parser, struct c_shape shape, struct c_range range)
{
	const struct c_tokens *tokens = &parser->syntax->tokens;
	struct open_declaration *open = innermost(parser);
	const struct c_specifiers *specifiers = &open->declaration->specifiers;
	struct c_declarator *declarator = node_new(parser, sizeof(*declarator));

	declarator->name = shape.name;
	declarator->range.first = MAX(range.first, specifiers->range.end);
	declarator->range.end = c_tokens_skip_asides(tokens, range.end);
	if (shape.derivation == C_NO_TOKEN) {
		declarator->is_function = open->has_function_type;
	} else if (tokens->at[shape.derivation].kind == '(') {
		declarator->is_function = true;
		declarator->parameters =
			(struct c_range){shape.derivation, c_tokens_step(tokens, shape.derivation)};
	}
	*(open->latest ? &open->latest->next : &open->declaration->declarators) = declarator;
	open->latest = declarator;
	c_names_declare(&parser->names, shape.name,
			meaning_of(specifiers, declarator->is_function, parser->names.depth > 0));
}

void c_parser_set_asm_label(struct c_parser *parser, struct c_range range)
{
	struct c_declarator *declarator = innermost(parser)->latest;

	declarator->asm_label = range;
	declarator->range.end = c_tokens_skip_asides(&parser->syntax->tokens, range.end);
}

void c_parser_set_initializer(struct c_parser *parser, struct c_range range)
{
	innermost(parser)->latest->initializer = range;
}

bool c_parser_begin_function(struct c_parser *parser)
{
	struct open_declaration *open = innermost(parser);
	struct c_range parameters = open->latest->parameters;

	if (parameters.first == parameters.end) {
		fail_on_latest_token(parser);
		return false;
	}
	g_ptr_array_add(parser->syntax->functions, open->declaration);
	c_names_open_scope(&parser->names);
	c_names_declare_parameters(&parser->names, parameters.first);
	return true;
}

static struct c_statement *latest_orphan(struct c_parser *parser)
{
	return parser->orphans->len > 0 ? parser->orphans->pdata[parser->orphans->len - 1] : NULL;
}

void c_parser_end_function(struct c_parser *parser)
{
	innermost(parser)->latest->body = latest_orphan(parser);
	c_names_close_scope(&parser->names);
}

void c_parser_add_item(struct c_parser *parser, struct c_declaration *declaration, struct c_range range)
{
	if (!declaration)
		declaration = declaration_new(parser, (struct c_range){range.first, range.first});
	declaration->range = range;
	g_ptr_array_add(parser->syntax->items, declaration);
	g_ptr_array_set_size(parser->orphans, 0);
}

static void prepend_child(struct c_statement *parent, struct c_statement *child)
{
	child->next = parent->first_child;
	*(child->next ? &child->next->previous : &parent->last_child) = child;
	parent->first_child = child;
	parent->height = MAX(parent->height, child->height + 1);
}

struct c_statement *c_parser_add_statement(struct c_parser *parser, enum c_statement_kind kind,
					   struct c_range range, struct c_range head)
{
	struct c_statement *statement = node_new(parser, sizeof(*statement));
	struct c_statement *orphan;

	*statement = (struct c_statement){.kind = kind, .height = 1, .range = range, .head = head};
	while ((orphan = latest_orphan(parser)) && orphan->range.first >= range.first)
		prepend_child(statement, g_ptr_array_steal_index(parser->orphans, parser->orphans->len - 1));
	/* A label before this statement may have claimed its leading attributes. */
	if (orphan && orphan->kind == C_LABEL_STATEMENT)
		statement->range.first = MAX(range.first, orphan->range.end);
	if (statement->height > C_MAX_NESTING)
		fail_on_nesting(parser, range.first);
	g_ptr_array_add(parser->orphans, statement);
	return statement;
}

void c_parser_add_label(struct c_parser *parser, uint32_t name, struct c_range range)
{
	const struct c_token *at = parser->syntax->tokens.at;

	while (at[range.end].kind == C_ATTRIBUTE && at[range.end + 1].kind == '(')
		range.end = at[range.end + 1].partner + 1;
	c_parser_add_statement(parser, C_LABEL_STATEMENT, range, (struct c_range){name, name + 1});
}

static bool parse_tokens(struct c_syntax *syntax, GError **error)
{
	g_autoptr(GArray) open = g_array_new(FALSE, FALSE, sizeof(struct open_declaration));
	g_autoptr(GPtrArray) orphans = g_ptr_array_new();
	struct c_parser parser = {.syntax = syntax, .open = open, .orphans = orphans};

	c_names_init(&parser.names, &syntax->tokens);
	c_yyparse(&parser);
	c_names_clear(&parser.names);
	if (parser.error)
		g_propagate_error(error, parser.error);
	return !parser.error;
}

struct c_syntax *c_syntax_parse(const char *text, size_t size_bytes, GError **error)
{
	g_autoptr(CSyntax) syntax = g_new0(struct c_syntax, 1);

	syntax->items = g_ptr_array_new();
	syntax->functions = g_ptr_array_new();
	syntax->nodes = g_ptr_array_new_with_free_func(g_free);
	if (!c_tokens_scan(&syntax->tokens, text, size_bytes, error) || !parse_tokens(syntax, error))
		return NULL;
	return g_steal_pointer(&syntax);
}

void c_syntax_free(struct c_syntax *syntax)
{
	c_tokens_clear(&syntax->tokens);
	g_ptr_array_unref(syntax->items);
	g_ptr_array_unref(syntax->functions);
	g_ptr_array_unref(syntax->nodes);
	g_free(syntax);
}
