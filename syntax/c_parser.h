/* What the actions of c_grammar.y call. Other code uses c_syntax.h. */
#pragma once

#include "syntax/c_names.h"
#include "syntax/c_syntax.h"

struct c_parser {
	struct c_syntax *syntax;
	struct c_names names;
	uint32_t next;      /* the first token that the grammar has not been given */
	GArray *open;       /* the unfinished declarations, innermost last */
	GPtrArray *orphans; /* the finished statements whose parent is unfinished, in source order */
	GError *error;
};

int c_yylex(C_YYSTYPE *value, struct c_range *range, struct c_parser *parser);
void c_yyerror(const struct c_range *range, struct c_parser *parser, const char *message);

/* The calls between these two apply to the innermost unfinished declaration and its latest declarator. */
void c_parser_begin_declaration(struct c_parser *parser, struct c_range specifiers);
struct c_declaration *c_parser_end_declaration(struct c_parser *parser);

void c_parser_declare(struct c_parser *parser, struct c_shape shape, struct c_range range);
void c_parser_set_asm_label(struct c_parser *parser, struct c_range range);
void c_parser_set_initializer(struct c_parser *parser, struct c_range range);
/* Fails if the declarator has no parameter list. */
bool c_parser_begin_function(struct c_parser *parser);
void c_parser_end_function(struct c_parser *parser);

/* `declaration` is NULL for an item that declares nothing. */
void c_parser_add_item(struct c_parser *parser, struct c_declaration *declaration, struct c_range range);

/* The statements already added within `range` become the children. */
struct c_statement *c_parser_add_statement(struct c_parser *parser, enum c_statement_kind kind,
					   struct c_range range, struct c_range head);
void c_parser_add_label(struct c_parser *parser, uint32_t name, struct c_range range);
