#include "splitter/source_facts.h"

#include "common/each.h"
#include "splitter/source_probe.h"

#include <string.h>

#define WORD_SEPARATORS " \t\n\"\\,;:()[]{}+-*/%$@=<>&|!~#'"

static void symbol_free(void *element)
{
	struct source_symbol *symbol = element;

	g_ptr_array_unref(symbol->users);
	g_free(symbol);
}

static void item_free(void *element)
{
	struct source_item *item = element;

	g_ptr_array_unref(item->symbols);
	g_ptr_array_unref(item->uses);
	g_free(item);
}

void source_facts_free(struct source_facts *facts)
{
	g_ptr_array_unref(facts->items);
	g_ptr_array_unref(facts->symbols);
	g_hash_table_unref(facts->symbols_by_name);
	g_free(facts);
}

static struct source_symbol *symbol_declare(struct source_facts *facts, const char *name)
{
	struct source_symbol *symbol = g_hash_table_lookup(facts->symbols_by_name, name);

	if (!symbol) {
		symbol = g_new(struct source_symbol, 1);
		*symbol = (struct source_symbol){.name = name, .users = g_ptr_array_new()};
		g_ptr_array_add(facts->symbols, symbol);
		g_hash_table_insert(facts->symbols_by_name, (void *)name, symbol);
	}
	return symbol;
}

/* The token that spells an attribute's name, with or without underscores, in `range`; or C_NO_TOKEN. */
static uint32_t find_attribute(const struct c_tokens *tokens, struct c_range range, const char *name)
{
	size_t length = strlen(name);

	for (uint32_t i = range.first, attribute_end = 0; i < range.end; i++) {
		const char *text = tokens->at[i].name ? tokens->at[i].name->text : "";

		attribute_end = MAX(attribute_end, c_tokens_skip_attribute(tokens, i));
		text += g_str_has_prefix(text, "__") ? 2 : 0;
		if (i < attribute_end && strncmp(text, name, length) == 0 &&
		    (!text[length] || g_str_equal(text + length, "__")))
			return i;
	}
	return C_NO_TOKEN;
}

static uint32_t find_own_attribute(const struct c_tokens *tokens, const struct source_item *item,
				   const struct c_declarator *declarator, const char *name)
{
	return MIN(find_attribute(tokens, item->syntax->specifiers.range, name),
		   find_attribute(tokens, declarator->range, name));
}

static bool range_spells(const struct c_tokens *tokens, struct c_range range, const char *spelling)
{
	for (uint32_t i = range.first; i < range.end; i++)
		if (c_tokens_spell(tokens, i, spelling))
			return true;
	return false;
}

uint32_t source_find_empty_bound(const struct c_tokens *tokens, const struct c_declarator *declarator)
{
	uint32_t next = declarator->name + 1;

	while (next < declarator->range.end && tokens->at[next].kind == ')')
		next++;

	bool is_empty = tokens->at[next].kind == '[' && tokens->at[next].partner == next + 1;

	return is_empty && declarator->initializer.first < declarator->initializer.end ? next + 1
										       : C_NO_TOKEN;
}

/* An array hidden in a typedef would be initialized by braces or a string. */
static bool is_constant_scalar(const struct c_tokens *tokens, const struct source_item *item,
			       const struct c_declarator *declarator)
{
	struct c_range before = {item->syntax->specifiers.range.first, declarator->name};
	bool is_pointer = range_spells(tokens, declarator->range, "*");
	bool is_const = is_pointer ? c_tokens_spell(tokens, declarator->name - 1, "const")
				   : range_spells(tokens, before, "const");

	return is_const && declarator->initializer.first < declarator->initializer.end &&
	       !range_spells(tokens, before, "volatile") && !range_spells(tokens, declarator->range, "[") &&
	       !range_spells(tokens, declarator->initializer, "{") &&
	       tokens->at[declarator->initializer.first].kind != C_STRING;
}

static void read_declarator(struct source_facts *facts, struct source_item *item,
			    const struct c_declarator *declarator)
{
	const struct c_tokens *tokens = &facts->syntax->tokens;
	const struct c_specifiers *specifiers = &item->syntax->specifiers;
	struct source_symbol *symbol = symbol_declare(facts, tokens->at[declarator->name].name->text);
#define HAS(name) (find_own_attribute(tokens, item, declarator, name) != C_NO_TOKEN)
	uint32_t alias_at = MIN(find_own_attribute(tokens, item, declarator, "alias"),
				find_own_attribute(tokens, item, declarator, "ifunc"));
	bool has_value = declarator->initializer.first < declarator->initializer.end;

	g_ptr_array_add(item->symbols, symbol);
	item->has_section |= HAS("section");
	symbol->is_static |= specifiers->static_at != C_NO_TOKEN;
	symbol->is_inline |= specifiers->inline_at != C_NO_TOKEN;
	symbol->is_function |= declarator->is_function;
	symbol->is_always_inline |= HAS("always_inline");
	symbol->is_constructor |= HAS("constructor") || HAS("destructor");
	symbol->is_root |= symbol->is_constructor || HAS("used") || HAS("retain") || HAS("section");
	symbol->is_reference |= HAS("weakref") ||
				range_spells(tokens, specifiers->range, "register") > declarator->is_function;
	symbol->is_constant = !declarator->is_function && is_constant_scalar(tokens, item, declarator);
	if (HAS("target_clones") || HAS("symver"))
		symbol->why_pinned = "it has versions";
	if (symbol->is_static && declarator->asm_label.first < declarator->asm_label.end)
		symbol->why_pinned = "it is a static with an asm label";
#undef HAS
	if (symbol->is_reference)
		return;
	if (declarator->body) {
		item->kind = ITEM_FUNCTION;
	} else if (alias_at != C_NO_TOKEN || has_value ||
		   (!declarator->is_function && specifiers->extern_at == C_NO_TOKEN)) {
		item->kind = ITEM_DATA;
		item->alias_at = MIN(item->alias_at, alias_at);
	} else {
		return;
	}
	symbol->definition = item;
}

static void read_item(struct source_facts *facts, const struct c_declaration *syntax)
{
	const struct c_tokens *tokens = &facts->syntax->tokens;
	struct source_item *item = g_new(struct source_item, 1);

	*item = (struct source_item){.syntax = syntax,
				     .range = syntax->range,
				     .symbols = g_ptr_array_new(),
				     .uses = g_ptr_array_new(),
				     .alias_at = C_NO_TOKEN};
	g_ptr_array_add(facts->items, item);
	while (tokens->at[item->range.first].kind == C_PRAGMA ||
	       tokens->at[item->range.first].kind == C_PARALLEL_PRAGMA)
		item->range.first++;
	item->is_from_header =
		g_str_has_suffix(g_quark_to_string(tokens->at[item->range.end - 1].file), ".h");
	if (tokens->at[c_tokens_skip_asides(tokens, item->range.first)].kind == C_ASM)
		item->kind = ITEM_ASM;
	for (const struct c_declarator *declarator = syntax->declarators; declarator;
	     declarator = declarator->next)
		if (syntax->specifiers.typedef_at == C_NO_TOKEN)
			read_declarator(facts, item, declarator);
}

static void add_use(struct source_item *item, struct source_symbol *symbol)
{
	GPtrArray *users = symbol->users;

	if (users->len && users->pdata[users->len - 1] == item)
		return;
	g_ptr_array_add(users, item);
	g_ptr_array_add(item->uses, symbol);
}

/* Assembly, aliases and `#pragma weak` refer to symbols by their spelling, and only within one file. */
static void read_spelled_names(struct source_facts *facts, struct source_item *item, uint32_t token,
			       const char *cause)
{
	const struct c_tokens *tokens = &facts->syntax->tokens;
	g_autofree char *spelling =
		g_strndup(tokens->text + tokens->at[token].offset, tokens->at[token].size_bytes);
	g_autofree char *text = g_strcompress(spelling);
	g_auto(GStrv) words = g_strsplit_set(text, WORD_SEPARATORS, 0);
	bool is_top_level = !item || item->kind != ITEM_FUNCTION;

	if (item && item->kind == ITEM_ASM)
		facts->has_asm_definitions |= strpbrk(text, ":=") || strstr(text, ".macro") ||
					      strstr(text, ".set") || strstr(text, ".equ");
	for (char **word = words; *word; word++) {
		struct source_symbol *symbol = g_hash_table_lookup(facts->symbols_by_name, *word);

		if (!symbol)
			continue;
		if (item)
			add_use(item, symbol);
		symbol->is_root |= is_top_level;
		if (symbol->is_static ||
		    (item && item->kind == ITEM_ASM && !symbol->definition && strchr(text, ':')))
			symbol->why_pinned = cause;
		else if (is_top_level)
			symbol->why_together = cause;
	}
}

/* An OpenMP clause holds expressions. One at file scope, such as a reduction's, may run in any function. */
static void read_clauses(struct source_facts *facts, struct source_item *item, uint32_t token)
{
	const struct c_tokens *tokens = &facts->syntax->tokens;
	g_autofree char *text =
		g_strndup(tokens->text + tokens->at[token].offset, tokens->at[token].size_bytes);
	g_auto(GStrv) words = g_strsplit_set(text, WORD_SEPARATORS "?^.", 0);

	for (char **word = words; *word; word++) {
		struct source_symbol *symbol = g_hash_table_lookup(facts->symbols_by_name, *word);

		if (symbol && token < item->range.first)
			symbol->is_root = true;
		else if (symbol)
			add_use(item, symbol);
	}
}

static bool is_declared_here(const struct source_item *item, uint32_t token)
{
	for (const struct c_declarator *declarator = item->syntax->declarators; declarator;
	     declarator = declarator->next)
		if (declarator->name == token)
			return true;
	return false;
}

/* Scopes are ignored: taking a local for a use of a global can only keep more together. */
static void read_identifier(struct source_facts *facts, struct source_item *item, uint32_t index)
{
	const struct c_tokens *tokens = &facts->syntax->tokens;
	const struct c_token *token = &tokens->at[index];
	const char *name = token->name->text;
	struct source_symbol *symbol = g_hash_table_lookup(facts->symbols_by_name, name);
	uint32_t before = index;

	item->names_itself |= g_str_equal(name, "__func__") || strstr(name, "_FUNCTION");
	if (!symbol || (index && token[-1].kind == C_MEMBER) || is_declared_here(item, index))
		return;
	add_use(item, symbol);
	while (before > 1 && tokens->at[before - 1].kind == '(')
		before--;
	if (token->meaning != C_MEANS_LOCAL)
		symbol->is_address_taken |= symbol->is_function
						    ? token[1].kind != '('
						    : before && c_tokens_spell(tokens, before - 1, "&");
}

static void read_uses(struct source_facts *facts, struct source_item *item)
{
	const struct c_tokens *tokens = &facts->syntax->tokens;
	uint32_t body =
		item->kind == ITEM_FUNCTION ? item->syntax->declarators->body->range.first : item->range.end;
	uint32_t asm_end = item->kind == ITEM_ASM ? item->range.end : 0;
	bool refers = item->alias_at != C_NO_TOKEN ||
		      (item->symbols->len && ((struct source_symbol *)item->symbols->pdata[0])->is_reference);

	for (uint32_t i = item->syntax->range.first; i < item->range.end; i++) {
		const struct c_token *token = &tokens->at[i];

		if (token->kind == C_IDENTIFIER) {
			read_identifier(facts, item, i);
		} else if (token->kind == C_PARALLEL_PRAGMA) {
			read_clauses(facts, item, i);
		} else if (token->kind == C_STRING && (i < asm_end || refers)) {
			read_spelled_names(facts, item, i,
					   refers ? "an alias names it" : "assembly names it");
		} else if (token->kind == C_STATIC && i >= body) {
			item->has_static_local = true;
		} else if (token->kind == C_ASM && i >= body) {
			item->has_asm = true;
			for (asm_end = i; asm_end < item->range.end && tokens->at[asm_end].kind != '(';)
				asm_end++;
			/* Only the template counts; the operands' strings are constraints. */
			while (++asm_end < item->range.end && tokens->at[asm_end].kind == C_STRING)
				;
		}
	}
}

struct source_facts *source_facts_gather(const struct c_syntax *syntax,
					 const struct source_compiler *compiler)
{
	OWNED(source_facts) facts = g_new(struct source_facts, 1);
	const struct c_tokens *tokens = &syntax->tokens;

	*facts = (struct source_facts){syntax, g_ptr_array_new_with_free_func(item_free),
				       g_ptr_array_new_with_free_func(symbol_free),
				       g_hash_table_new(g_str_hash, g_str_equal), false};
	FOR_EACH_POINTER (struct c_declaration, item, syntax->items)
		read_item(facts, item);
	FOR_EACH_POINTER (struct source_item, item, facts->items)
		read_uses(facts, item);
	for (uint32_t i = 0; i < tokens->count; i++)
		if (tokens->at[i].kind == C_PRAGMA &&
		    source_is_weak_alias(tokens->text + tokens->at[i].offset, tokens->at[i].size_bytes))
			read_spelled_names(facts, NULL, i, "an alias names it");
	return source_probe(facts, compiler) ? g_steal_pointer(&facts) : NULL;
}

bool source_is_weak_alias(const char *pragma, size_t size_bytes)
{
	return memmem(pragma, size_bytes, "weak", strlen("weak")) && memchr(pragma, '=', size_bytes);
}
