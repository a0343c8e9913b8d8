/* Preprocessed GNU C as an array of tokens, with brackets paired and names interned. */
#pragma once

#include <glib.h>
#include <stdbool.h>

#include "syntax/c_grammar.tab.h"

enum { C_MAX_SIZE_BYTES = 256 << 20 };

/* What an ordinary identifier stands for (C11 6.2.1). */
enum __attribute__((packed)) c_meaning {
	C_MEANS_NOTHING,
	C_MEANS_TYPE,
	C_MEANS_FUNCTION_TYPE,
	C_MEANS_FUNCTION,
	C_MEANS_GLOBAL,
	C_MEANS_LOCAL, /* a parameter, or an object declared in a block */
	C_MEANS_CONSTANT,
};

/* Equal identifiers share one of these, so pointers to it, or to its text, can be compared. */
struct c_name {
	enum c_meaning meaning; /* at the point that the parser has reached */
	char text[];            /* UTF-8, with universal character names decoded */
};

struct c_token {
	struct c_name *name; /* of an identifier, or a keyword that some dialect lacks; else NULL */
	uint32_t offset;
	uint32_t size_bytes;
	uint32_t partner; /* a bracket's other half; any other token's own index */
	uint32_t line;    /* this and `file` follow the line markers */
	GQuark file;
	uint16_t kind;          /* a token of c_grammar.y; a digraph has the kind of its bracket */
	enum c_meaning meaning; /* of `name` at this point; members, tags and labels are not told apart */
};

struct c_tokens {
	const char *text;   /* borrowed */
	struct c_token *at; /* `count` tokens, then one of the kind C_END */
	uint32_t count;
	GHashTable *names; /* text -> struct c_name */
};

/* Fills `tokens`, which must be cleared whatever the result. Pragmas become one token each; comments and
 * other directives become none. */
bool c_tokens_scan(struct c_tokens *tokens, const char *text, size_t size_bytes, GError **error);
void c_tokens_clear(struct c_tokens *tokens);

struct c_name *c_tokens_intern(struct c_tokens *tokens, const char *spelling);

bool c_tokens_spell(const struct c_tokens *tokens, uint32_t index, const char *spelling);

/* The index after a token, or after the whole bracketed group that it opens. */
uint32_t c_tokens_step(const struct c_tokens *tokens, uint32_t index);

/* The index after the attribute, `__attribute__((...))` or `[[...]]`, at `index`; `index` if there is none.
 */
uint32_t c_tokens_skip_attribute(const struct c_tokens *tokens, uint32_t index);

/* The first index from `index` on that is not part of an attribute, a pragma or `__extension__`. */
uint32_t c_tokens_skip_asides(const struct c_tokens *tokens, uint32_t index);

/* Sets "FILE:LINE: cause". */
void c_token_blame(const struct c_token *token, const char *cause, GError **error);
