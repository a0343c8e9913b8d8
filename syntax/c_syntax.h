/* Parses preprocessed GNU C, of any -std, into top-level items and trees of statements.
 *
 * It checks no types and accepts more than a compiler does. Time and memory are linear in the input. The
 * range of an item or a statement begins with the attributes and pragmas in front of it. */
#pragma once

#include "syntax/c_tokens.h"

/* Statements nest at most this deep, so a tree can be walked by recursion. Each `else if` is a level.
 * Brackets may nest as deep again. */
enum { C_MAX_NESTING = 5000 };

enum c_statement_kind {
	C_EMPTY_STATEMENT, /* also a `__label__` declaration */
	C_EXPRESSION_STATEMENT,
	C_DECLARATION_STATEMENT,
	C_DIRECTIVE_STATEMENT, /* asm or _Static_assert */
	C_FUNCTION_STATEMENT,  /* the definition of a nested function */
	C_COMPOUND_STATEMENT,
	C_VALUED_STATEMENT,  /* ({ ... }); the child is the compound statement */
	C_LABELED_STATEMENT, /* labels and their statement as the body of an if, switch or loop */
	C_LABEL_STATEMENT,   /* `name:` with its attributes; what it labels is the next sibling */
	C_CASE_STATEMENT,    /* `case ...:` or `default:`, likewise */
	C_IF_STATEMENT,      /* the last child is the branch */
	C_IF_ELSE_STATEMENT, /* the last two children are the branches */
	C_SWITCH_STATEMENT,  /* the last child is the body */
	C_LOOP_STATEMENT,    /* while or for; the last child is the body */
	C_DO_STATEMENT,      /* the first child is the body */
	C_GOTO_STATEMENT,
	C_CONTINUE_STATEMENT,
	C_BREAK_STATEMENT,
	C_RETURN_STATEMENT,
};

/* The children are the statements directly inside, statement expressions included, in source order. */
struct c_statement {
	enum c_statement_kind kind;
	uint32_t height; /* 1 without children */
	struct c_range range;
	struct c_range head; /* the expression, declaration, label name or parenthesized condition */
	struct c_statement *first_child, *last_child;
	struct c_statement *previous, *next;
	struct c_declaration *function; /* of a C_FUNCTION_STATEMENT */
};

struct c_declarator {
	uint32_t name;
	bool is_function;
	struct c_range range;      /* with trailing attributes and asm label; without the initializer */
	struct c_range parameters; /* with the parentheses; empty for a function declared through a typedef */
	struct c_range asm_label;  /* with the parentheses */
	struct c_range initializer; /* after the '=' */
	struct c_statement *body;   /* NULL unless this defines a function */
	struct c_declarator *next;
};

struct c_specifiers {
	struct c_range range;                                 /* with the attributes on either side */
	uint32_t static_at, extern_at, inline_at, typedef_at; /* or C_NO_TOKEN */
	bool defines_tag;                                     /* has the body of a struct, union or enum */
};

/* A declaration or a function definition. A top-level asm, _Static_assert or lone ';' is one with neither
 * specifiers nor declarators. */
struct c_declaration {
	struct c_range range; /* set for top-level items */
	struct c_specifiers specifiers;
	struct c_declarator *declarators;
};

struct c_syntax {
	struct c_tokens tokens;
	GPtrArray *items; /* struct c_declaration; they cover every token but pragmas after the last one */
	GPtrArray *functions; /* struct c_declaration: every definition, nested ones too, in source order */
	GPtrArray *nodes;     /* owns all of the above */
};

/* `text` must outlive the result. Returns NULL and "FILE:LINE: cause" for a syntax error, or for input beyond
 * C_MAX_SIZE_BYTES or C_MAX_NESTING. */
struct c_syntax *c_syntax_parse(const char *text, size_t size_bytes, GError **error);
void c_syntax_free(struct c_syntax *syntax);

typedef struct c_syntax CSyntax;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CSyntax, c_syntax_free)
