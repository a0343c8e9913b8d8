/* What a file's top-level items define, and which of them use which. */
#pragma once

#include "common/cleanup.h"
#include "splitter/source_compiler.h"
#include "syntax/c_syntax.h"

/* In rising order: declarators that share one `static` all get the highest fate among them. */
enum fate {
	FATE_LEFT,   /* stays in the header as it is, so that each file may have a copy */
	FATE_SHARED, /* defined in one file and declared in the header; a static gets a unique name */
	FATE_PINNED, /* keeps its name and linkage, so it and all its users stay in the data's file */
};

/* A name with file scope. */
struct source_symbol {
	const char *name;
	struct source_item *definition; /* the last one; NULL if it is only declared */
	GPtrArray *users;               /* struct source_item */
	bool is_static, is_function, is_inline;
	bool is_always_inline;
	bool is_root;          /* kept although nothing names it: `used`, a constructor, or in a section */
	bool is_constructor;   /* or a destructor */
	bool is_address_taken; /* for a function, any mention that is not a call */
	bool is_constant;      /* a const scalar, whose copies cannot be told apart */
	bool is_reference;     /* a weakref or a global register, which defines nothing */
	bool is_builtin;       /* the compiler has its own idea of a global of this name */
	bool is_emitted; /* an inline function that is not static, but is defined here for other files */
	uint64_t length; /* of an array that only its initializer sizes */

	/* From source_plan_decide(). */
	enum fate fate;
	bool is_reached;
	const char *why_together; /* why a function cannot have a file of its own; NULL if it can */
	const char *why_pinned;
};

enum item_kind { ITEM_DECLARATION, ITEM_FUNCTION, ITEM_DATA, ITEM_ASM };

struct source_item {
	const struct c_declaration *syntax;
	enum item_kind kind;
	struct c_range range; /* without the pragmas before it */
	GPtrArray *symbols;   /* one for each declarator; none for a typedef */
	GPtrArray *uses;      /* struct source_symbol */
	bool is_from_header;
	bool has_static_local, has_asm, has_section, names_itself;
	uint32_t alias_at; /* the token `alias` or `ifunc` of its attribute, or C_NO_TOKEN */
};

struct source_facts {
	const struct c_syntax *syntax;
	GPtrArray *items;   /* in order */
	GPtrArray *symbols; /* in the order of their first declarations */
	GHashTable *symbols_by_name;
	bool has_asm_definitions; /* top-level asm defines labels or macros, which any other asm may use */
};

/* Borrows `syntax`. NULL if the compiler would not answer. */
struct source_facts *source_facts_gather(const struct c_syntax *syntax,
					 const struct source_compiler *compiler);
void source_facts_free(struct source_facts *facts);
DEFINE_OWNED(source_facts)

/* The token `]` of an array declarator's empty brackets, if an initializer follows; else C_NO_TOKEN. */
uint32_t source_find_empty_bound(const struct c_tokens *tokens, const struct c_declarator *declarator);

/* Whether a pragma is `#pragma weak NAME = TARGET`, which defines NAME. */
bool source_is_weak_alias(const char *pragma, size_t size_bytes);
