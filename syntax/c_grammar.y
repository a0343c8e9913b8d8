/* The declarations and statements of GNU C. Clause numbers are those of C11.
 *
 * Nothing here needs the structure of an expression, a parameter list or a member list, so each is a run of
 * tokens with balanced brackets, in which only statement expressions are parsed. Attributes, pragmas and
 * `__extension__` never reach the grammar: they are part of the location of the token that follows them. */

%define api.pure full
%define api.prefix {c_yy}
%define api.token.prefix {C_}
%define api.location.type {struct c_range}
%define api.value.type union
%locations
%param {struct c_parser *parser}
%expect 0
%initial-action { @$ = (struct c_range){0}; }

%code requires {
#include "syntax/c_range.h"

struct c_parser;

/* A declarator as far as it has been read. Only the derivation next to the name says what is declared:
 * `*f(void)` is a function, and `(*f)(void)` is not. */
struct c_shape {
	uint32_t name;
	uint32_t derivation; /* the '*', '[' or '(' that binds first, or C_NO_TOKEN */
};
}

%code {
#include "syntax/c_parser.h"

/* A level of nesting holds at most eight entries of the stack. */
#define YYMAXDEPTH (8 * C_MAX_NESTING)
#define YYLLOC_DEFAULT(range, parts, count) \
	((range) = (struct c_range){(count) ? YYRHSLOC(parts, 1).first : YYRHSLOC(parts, 0).end, \
				    YYRHSLOC(parts, count).end})
#define START_OF(range) ((struct c_range){(range).first, (range).first})
#define NOTHING ((struct c_range){0})
#define STATEMENT(kind, range, head) c_parser_add_statement(parser, C_##kind##_STATEMENT, range, head)

static struct c_shape derive(struct c_shape shape, uint32_t derivation)
{
	if (shape.derivation == C_NO_TOKEN)
		shape.derivation = derivation;
	return shape;
}

/* A loop's end shows only in the token after it, which was therefore classified in the wrong scope. */
static int close_loop_scope(struct c_parser *parser, int look_ahead)
{
	c_names_close_scope(&parser->names);
	if (look_ahead != C_IDENTIFIER && look_ahead != C_TYPEDEF_NAME)
		return look_ahead;
	return c_names_classify(&parser->names, parser->next - 1);
}
}

%token END 0
%token <uint32_t> IDENTIFIER TYPEDEF_NAME '(' '[' '*'
%token CONSTANT STRING OPERATOR MEMBER SIZEOF
%token TYPEDEF EXTERN STATIC INLINE QUALIFIER ALIGNAS TYPE TYPEOF STRUCT ENUM
%token ASM STATIC_ASSERT LOCAL_LABEL
%token BREAK CASE CONTINUE DEFAULT DO FOR GOTO IF RETURN SWITCH WHILE
%token BLOCK_PARENTHESIS /* the '(' of a statement expression */
%token ATOMIC ATTRIBUTE EXTENSION PRAGMA PARALLEL_PRAGMA /* the scanner's alone */

%precedence WITHOUT_ELSE
%precedence ELSE

%type <struct c_shape> declarator untyped_declarator direct_declarator redeclarator
%type <uint32_t> suffix
%type <struct c_declaration *> declaration implicit_declaration function_definition

%%

/* 6.9 External definitions */

translation_unit
	: %empty
	| translation_unit external_declaration
	;

external_declaration
	: declaration				{ c_parser_add_item(parser, $1, @$); }
	| function_definition			{ c_parser_add_item(parser, $1, @$); }
	| implicit_declaration			{ c_parser_add_item(parser, $1, @$); }
	| directive				{ c_parser_add_item(parser, NULL, @$); }
	| ';'					{ c_parser_add_item(parser, NULL, @$); }
	;

/* C89 lets a declaration at file scope go without specifiers. */
implicit_declaration
	: implicit_int other_declarators ';'	{ $$ = c_parser_end_declaration(parser); }
	| implicit_int function_body		{ $$ = c_parser_end_declaration(parser); }
	;

implicit_int
	: untyped_declarator			{ c_parser_begin_declaration(parser, START_OF(@1));
						  c_parser_declare(parser, $1, @1); }
	;

function_definition
	: first_declarator function_body	{ $$ = c_parser_end_declaration(parser); }
	;

function_body
	: parameter_scope old_style_parameters compound_statement
						{ c_parser_end_function(parser); }
	;

parameter_scope
	: %empty				{ if (!c_parser_begin_function(parser)) YYABORT; }
	;

old_style_parameters
	: %empty
	| old_style_parameters declaration
	;

directive
	: ASM asm_qualifiers parentheses ';'
	| STATIC_ASSERT parentheses ';'
	;

asm_qualifiers
	: %empty
	| asm_qualifiers modifier
	| asm_qualifiers GOTO
	;

/* 6.7 Declarations */

declaration
	: first_declarator other_declarators ';' { $$ = c_parser_end_declaration(parser); }
	| typed ';'				{ $$ = c_parser_end_declaration(parser); }
	| untyped ';'				{ $$ = c_parser_end_declaration(parser); }
	;

/* Once there is a type, a typedef name can only be the name that is being declared anew. */
first_declarator
	: typed declarator			{ c_parser_declare(parser, $2, @2); }
	| untyped untyped_declarator		{ c_parser_declare(parser, $2, @2); }
	;

other_declarators
	: declarator_tail
	| other_declarators ',' next_declarator declarator_tail
	;

next_declarator
	: declarator				{ c_parser_declare(parser, $1, @1); }
	;

declarator_tail
	: asm_label
	| asm_label '=' assignment_expression	{ c_parser_set_initializer(parser, @3); }
	;

asm_label
	: %empty
	| ASM parentheses			{ c_parser_set_asm_label(parser, @2); }
	;

typed
	: typed_specifiers			{ c_parser_begin_declaration(parser, @1); }
	;

untyped
	: modifiers				{ c_parser_begin_declaration(parser, @1); }
	;

typed_specifiers
	: type_specifier
	| TYPEDEF_NAME
	| modifiers type_specifier
	| modifiers TYPEDEF_NAME
	| typed_specifiers type_specifier
	| typed_specifiers modifier
	;

modifiers
	: modifier
	| modifiers modifier
	;

modifier
	: TYPEDEF | EXTERN | STATIC | INLINE | QUALIFIER | ALIGNAS parentheses
	;

type_specifier
	: TYPE
	| TYPEOF parentheses
	| tag_keyword name
	| tag_keyword name tag_body
	| tag_keyword tag_body
	;

tag_keyword
	: STRUCT | ENUM
	;

tag_body
	: braces
	| ':' underlying_type braces
	;

underlying_type
	: TYPEDEF_NAME
	| TYPE
	| underlying_type TYPE
	;

name
	: IDENTIFIER | TYPEDEF_NAME
	;

/* 6.7.6 Declarators */

declarator
	: untyped_declarator
	| redeclarator
	;

untyped_declarator
	: direct_declarator
	| '*' declarator			{ $$ = derive($2, $1); }
	| '*' modifiers declarator		{ $$ = derive($3, $1); }
	;

direct_declarator
	: IDENTIFIER				{ $$ = (struct c_shape){$1, C_NO_TOKEN}; }
	| '(' declarator ')'			{ $$ = $2; }
	| direct_declarator suffix		{ $$ = derive($1, $2); }
	;

redeclarator
	: TYPEDEF_NAME				{ $$ = (struct c_shape){$1, C_NO_TOKEN}; }
	| redeclarator suffix			{ $$ = derive($1, $2); }
	;

suffix
	: '(' balanced ')'			{ $$ = $1; }
	| '[' balanced ']'			{ $$ = $1; }
	;

/* 6.8 Statements. Labels are block items, as in C23, so a long row of them does not nest. */

compound_statement
	: '{' scope block_items '}'		{ c_names_close_scope(&parser->names);
						  STATEMENT(COMPOUND, @$, NOTHING); }
	;

scope
	: %empty				{ c_names_open_scope(&parser->names); }
	;

block_items
	: %empty
	| block_items block_item
	;

block_item
	: label
	| statement
	| declaration				{ STATEMENT(DECLARATION, @$, @$); }
	| function_definition			{ STATEMENT(FUNCTION, @$, NOTHING)->function = $1; }
	| LOCAL_LABEL expression ';'		{ STATEMENT(EMPTY, @$, NOTHING); }
	;

label
	: IDENTIFIER ':'			{ c_parser_add_label(parser, $1, @$); }
	| TYPEDEF_NAME ':'			{ c_parser_add_label(parser, $1, @$); }
	| CASE expression ':'			{ STATEMENT(CASE, @$, @2); }
	| DEFAULT ':'				{ STATEMENT(CASE, @$, NOTHING); }
	;

labels
	: label
	| labels label
	;

secondary_block
	: statement
	| labels statement			{ STATEMENT(LABELED, @$, NOTHING); }
	;

statement
	: compound_statement
	| ';'					{ STATEMENT(EMPTY, @$, NOTHING); }
	| statement_start ';'			{ STATEMENT(EXPRESSION, @$, @1); }
	| directive				{ STATEMENT(DIRECTIVE, @$, NOTHING); }
	| IF parentheses secondary_block %prec WITHOUT_ELSE
						{ STATEMENT(IF, @$, @2); }
	| IF parentheses secondary_block ELSE secondary_block
						{ STATEMENT(IF_ELSE, @$, @2); }
	| SWITCH parentheses secondary_block	{ STATEMENT(SWITCH, @$, @2); }
	| WHILE parentheses secondary_block	{ STATEMENT(LOOP, @$, @2); }
	| DO secondary_block WHILE parentheses ';'
						{ STATEMENT(DO, @$, @4); }
	| FOR for_clauses secondary_block	{ STATEMENT(LOOP, @$, @2);
						  yychar = close_loop_scope(parser, yychar); }
	| GOTO expression ';'			{ STATEMENT(GOTO, @$, @2); }
	| CONTINUE ';'				{ STATEMENT(CONTINUE, @$, NOTHING); }
	| BREAK ';'				{ STATEMENT(BREAK, @$, NOTHING); }
	| RETURN ';'				{ STATEMENT(RETURN, @$, NOTHING); }
	| RETURN expression ';'			{ STATEMENT(RETURN, @$, @2); }
	;

for_clauses
	: '(' scope declaration balanced ')'
	| '(' scope statement_start ';' balanced ')'
	| '(' scope ';' balanced ')'
	;

/* 6.5 Expressions */

/* An expression that cannot be taken for a declaration. */
statement_start
	: leading_atom
	| statement_start operand
	| statement_start ','
	;

expression
	: operand
	| expression operand
	| expression ','
	;

assignment_expression
	: operand
	| assignment_expression operand
	;

/* Pairing '?' with ':' leaves a lone ':' to end a case label. */
operand
	: atom
	| '?' ':'
	| '?' expression ':'
	;

atom
	: leading_atom | TYPEDEF_NAME | MEMBER | '=' | braces | '[' balanced ']'
	;

leading_atom
	: IDENTIFIER | CONSTANT | STRING | OPERATOR | SIZEOF | '*' | parentheses
	| BLOCK_PARENTHESIS compound_statement ')' { STATEMENT(VALUED, @$, NOTHING); }
	;

parentheses
	: '(' balanced ')'
	;

braces
	: '{' balanced '}'
	;

balanced
	: %empty
	| balanced atom
	| balanced inner_token
	;

inner_token
	: ',' | ';' | ':' | '?' | DEFAULT | ASM | STATIC_ASSERT
	| TYPEDEF | EXTERN | STATIC | INLINE | QUALIFIER | ALIGNAS | TYPE | TYPEOF | STRUCT | ENUM
	;
