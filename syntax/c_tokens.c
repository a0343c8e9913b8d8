/* Ways to move through an array of C tokens. c_scanner.l makes the array. */
#include "syntax/c_tokens.h"

#include <string.h>

#include "common/diag.h"

void c_tokens_clear(struct c_tokens *tokens)
{
	g_clear_pointer(&tokens->at, g_free);
	g_clear_pointer(&tokens->names, g_hash_table_unref);
}

/* gcc -E spells every letter beyond ASCII as \UXXXXXXXX, but symbols are in UTF-8. */
static char *decode_universal_names(const char *spelling)
{
	GString *text = g_string_new(NULL);

	while (*spelling) {
		if (*spelling != '\\') {
			g_string_append_c(text, *spelling++);
			continue;
		}
		size_t digit_count = spelling[1] == 'u' ? 4 : 8;
		g_autofree char *digits = g_strndup(spelling + 2, digit_count);

		g_string_append_unichar(text, g_ascii_strtoull(digits, NULL, 16));
		spelling += 2 + digit_count;
	}
	return g_string_free(text, FALSE);
}

struct c_name *c_tokens_intern(struct c_tokens *tokens, const char *spelling)
{
	g_autofree char *decoded = strchr(spelling, '\\') ? decode_universal_names(spelling) : NULL;
	const char *text = decoded ? decoded : spelling;
	struct c_name *name = g_hash_table_lookup(tokens->names, text);

	if (!name) {
		size_t size_bytes = strlen(text) + 1;

		name = g_malloc0(sizeof(*name) + size_bytes);
		memcpy(name->text, text, size_bytes);
		g_hash_table_insert(tokens->names, name->text, name);
	}
	return name;
}

bool c_tokens_spell(const struct c_tokens *tokens, uint32_t index, const char *spelling)
{
	const struct c_token *token = &tokens->at[index];

	return token->size_bytes == strlen(spelling) &&
	       memcmp(tokens->text + token->offset, spelling, token->size_bytes) == 0;
}

uint32_t c_tokens_step(const struct c_tokens *tokens, uint32_t index)
{
	return MAX(index, tokens->at[index].partner) + 1;
}

uint32_t c_tokens_skip_attribute(const struct c_tokens *tokens, uint32_t index)
{
	const struct c_token *token = &tokens->at[index];

	if (token->kind == C_ATTRIBUTE && token[1].kind == '(')
		return token[1].partner + 1;
	if (token->kind == '[' && token[1].kind == '[')
		return token->partner + 1;
	return index;
}

uint32_t c_tokens_skip_asides(const struct c_tokens *tokens, uint32_t index)
{
	for (;;) {
		int kind = tokens->at[index].kind;
		bool single = kind == C_PRAGMA || kind == C_PARALLEL_PRAGMA || kind == C_EXTENSION;
		uint32_t next = single ? index + 1 : c_tokens_skip_attribute(tokens, index);

		if (next == index)
			return index;
		index = next;
	}
}

void c_token_blame(const struct c_token *token, const char *cause, GError **error)
{
	g_set_error(error, SLICER_ERROR, 0, "%s:%u: %s", g_quark_to_string(token->file), token->line, cause);
}
