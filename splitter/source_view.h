/* Finds where each token of the preprocessed file stands in the text as it is written.
 *
 * Only the preprocessor knows, so it is asked. The text is cut into chunks, each a token with the
 * parenthesized groups that follow it, a numbered marker goes between them, and that is preprocessed:
 *
 *	static int f(int x) { return MAX(x, 1); }
 *	@0 static @1 int @2 f(int x) @3 { @4 return @5 ((x) > (1) ? (x) : (1)) @6 ; @7 }
 *
 * The same run proves that the text, read from the folder that it is split into, still gives exactly the
 * original tokens. */
#pragma once

#include "common/cleanup.h"
#include "splitter/source_compiler.h"
#include "syntax/c_raw.h"
#include "syntax/c_tokens.h"

struct source_view {
	const GString *text;
	const struct c_tokens *tokens;
	GArray *lexemes; /* struct c_lexeme */
	GArray *chunks;
	uint32_t *token_chunks;

	/* Set when a token was asked for that has no place of its own in the text. */
	bool needs_expansion; /* because it is inside a macro's expansion; see source_view_expand() */
	bool is_lacking;      /* because it comes from another file */
};

/* Where the text has a token, and what __FILE__ and __LINE__ are there. */
struct source_place {
	uint32_t offset;
	uint32_t lexeme; /* the first one at or after the offset */
	uint32_t line;
	GQuark file;
};

/* Borrows `text` and `tokens`. NULL if the text, preprocessed in `folder`, gives other tokens. */
struct source_view *source_view_new(const GString *text, const char *name, const struct c_tokens *tokens,
				    const char *folder, const struct source_compiler *compiler);
void source_view_free(struct source_view *view);
DEFINE_OWNED(source_view)

bool source_view_has(const struct source_view *view, uint32_t token);
/* Just before and just after a token. */
struct source_place source_view_before(struct source_view *view, uint32_t token);
struct source_place source_view_after(struct source_view *view, uint32_t token);

/* The text with those macros written out whose insides were asked for. Every line keeps its number. */
GString *source_view_expand(const struct source_view *view);

/* Appends `#line LINE "FILE"` on a line of its own. */
void source_append_line(GString *text, uint32_t line, const char *file);
