/* Attributes, `static` and an asm label may stand on any declaration of a function, so they are gathered by
 * name before a definition is judged. */
#include "instrumenter/function_catalog.h"

#include "common/each.h"

struct entry {
	char *asm_label;
	bool is_static;
	bool refuses_tracers;
	GPtrArray *untraced_callees; /* struct c_name; NULL unless it is defined here without tracers */
};

struct function_catalog {
	const struct c_tokens *tokens;
	const struct function_calls *calls;
	GHashTable *emitted;
	GHashTable *entries; /* struct c_name -> struct entry */
};

static void entry_free(void *data)
{
	struct entry *entry = data;

	g_free(entry->asm_label);
	g_clear_pointer(&entry->untraced_callees, g_ptr_array_unref);
	g_free(entry);
}

static bool attribute_refuses_tracers(const struct c_tokens *tokens, uint32_t first, uint32_t end)
{
	static const char *const refusals[] = {
		"naked",     "no_instrument_function",     "always_inline",
		"__naked__", "__no_instrument_function__", "__always_inline__",
		NULL,
	};

	for (uint32_t i = first; i < end; i++)
		if (tokens->at[i].name && g_strv_contains(refusals, tokens->at[i].name->text))
			return true;
	return false;
}

static bool range_refuses_tracers(const struct c_tokens *tokens, struct c_range range)
{
	for (uint32_t i = range.first; i < range.end; i = c_tokens_step(tokens, i))
		if (attribute_refuses_tracers(tokens, i, c_tokens_skip_attribute(tokens, i)))
			return true;
	return false;
}

static char *join_strings(const struct c_tokens *tokens, struct c_range range)
{
	GString *text = g_string_new(NULL);

	for (const struct c_token *token = &tokens->at[range.first]; token < &tokens->at[range.end]; token++)
		if (token->kind == C_STRING)
			g_string_append_len(text, tokens->text + token->offset + 1, token->size_bytes - 2);
	return g_string_free(text, FALSE);
}

static struct entry *entry_of(const struct function_catalog *catalog, const struct c_declarator *declarator)
{
	struct c_name *name = catalog->tokens->at[declarator->name].name;
	struct entry *entry = g_hash_table_lookup(catalog->entries, name);

	if (!entry) {
		entry = g_new0(struct entry, 1);
		g_hash_table_insert(catalog->entries, name, entry);
	}
	return entry;
}

static void note_declaration(struct function_catalog *catalog, const struct c_declaration *declaration)
{
	const struct c_tokens *tokens = catalog->tokens;
	bool all_refuse = range_refuses_tracers(tokens, declaration->specifiers.range);

	for (const struct c_declarator *declarator = declaration->declarators; declarator;
	     declarator = declarator->next) {
		if (!declarator->is_function)
			continue;

		struct entry *entry = entry_of(catalog, declarator);

		entry->is_static |= declaration->specifiers.static_at != C_NO_TOKEN;
		entry->refuses_tracers |= all_refuse || range_refuses_tracers(tokens, declarator->range);
		if (!entry->asm_label && declarator->asm_label.first < declarator->asm_label.end)
			entry->asm_label = join_strings(tokens, declarator->asm_label);
	}
}

static void note_untraced(struct function_catalog *catalog, const struct c_declaration *function)
{
	struct entry *entry = entry_of(catalog, function->declarators);

	if (!entry->untraced_callees)
		entry->untraced_callees = g_ptr_array_new();
	function_calls_list(catalog->calls, function->declarators->body, entry->untraced_callees);
}

struct function_catalog *function_catalog_new(const struct c_syntax *syntax,
					      const struct function_calls *calls, GHashTable *emitted)
{
	struct function_catalog *catalog = g_new(struct function_catalog, 1);

	*catalog = (struct function_catalog){&syntax->tokens, calls, emitted,
					     g_hash_table_new_full(NULL, NULL, NULL, entry_free)};
	FOR_EACH_POINTER (struct c_declaration, item, syntax->items)
		note_declaration(catalog, item);
	FOR_EACH_POINTER (struct c_declaration, function, syntax->functions) {
		note_declaration(catalog, function); /* a nested one is not an item */
		if (!function_catalog_is_traced(catalog, function))
			note_untraced(catalog, function);
	}
	return catalog;
}

void function_catalog_free(struct function_catalog *catalog)
{
	g_hash_table_unref(catalog->entries);
	g_free(catalog);
}

static const char *symbol_of(const struct function_catalog *catalog, const struct c_name *name)
{
	const struct entry *entry = g_hash_table_lookup(catalog->entries, name);

	return entry && entry->asm_label ? entry->asm_label : name->text;
}

const char *function_catalog_symbol(const struct function_catalog *catalog,
				    const struct c_declaration *function)
{
	return symbol_of(catalog, catalog->tokens->at[function->declarators->name].name);
}

bool function_catalog_is_traced(const struct function_catalog *catalog, const struct c_declaration *function)
{
	const struct entry *entry = entry_of(catalog, function->declarators);

	if (entry->refuses_tracers)
		return false;
	if (function->specifiers.inline_at == C_NO_TOKEN)
		return true;
	if (!catalog->emitted)
		return entry->is_static;
	return g_hash_table_contains(catalog->emitted, function_catalog_symbol(catalog, function));
}

char *function_catalog_callees(const struct function_catalog *catalog, const struct c_declaration *function)
{
	g_autoptr(GPtrArray) queue = g_ptr_array_new();
	g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
	GString *callees = g_string_new(NULL);

	function_calls_list(catalog->calls, function->declarators->body, queue);
	for (unsigned i = 0; i < queue->len; i++) {
		struct c_name *name = queue->pdata[i];
		const struct entry *entry = g_hash_table_lookup(catalog->entries, name);

		if (!g_hash_table_add(seen, name))
			continue;
		if (callees->len > 0)
			g_string_append_c(callees, ' ');
		g_string_append(callees, symbol_of(catalog, name));
		if (entry && entry->untraced_callees)
			g_ptr_array_extend(queue, entry->untraced_callees, NULL, NULL);
	}
	return g_string_free(callees, FALSE);
}
