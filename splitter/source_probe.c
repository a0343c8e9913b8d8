#include "splitter/source_probe.h"

#include "common/each.h"
#include "common/files.h"
#include "syntax/asm_file.h"

#define LENGTH_PREFIX "__slicer_length_"

static GBytes *ask(const struct source_compiler *compiler, const char *options, const char *language,
		   const GString *text)
{
	g_autofree char *path = scratch_path(".probe");

	file_write(path, text->str, text->len);
	return compiler->run(compiler->data, options, language, path);
}

static bool find_builtins(struct source_facts *facts, const struct source_compiler *compiler)
{
	g_autoptr(GString) text = g_string_new(NULL);

	FOR_EACH_POINTER (struct source_symbol, symbol, facts->symbols)
		if (symbol->is_static && symbol->is_function && symbol->definition &&
		    !symbol->definition->is_from_header)
			g_string_append_printf(text, "#undef %s\n#if __has_builtin(%s)\n@%s@\n#endif\n",
					       symbol->name, symbol->name, symbol->name);
	if (!text->len)
		return true;

	g_autoptr(GBytes) answer = ask(compiler, "-E -P -w -g0", "c", text);
	g_auto(GStrv) names = g_strsplit(answer ? g_bytes_get_data(answer, NULL) : "", "@", 0);

	for (char **name = names; *name; name++) {
		struct source_symbol *symbol = g_hash_table_lookup(facts->symbols_by_name, *name);

		if (symbol)
			symbol->is_builtin = true;
	}
	return answer;
}

/* The file with empty functions, which compiles in an instant, and a variable for each length wanted.
 * NULL if there is nothing to ask. */
static GString *write_skeleton(const struct source_facts *facts)
{
	const struct c_tokens *tokens = &facts->syntax->tokens;
	g_autoptr(GString) text = g_string_new(NULL);
	g_autoptr(GString) lengths = g_string_new(NULL);
	uint32_t copied_bytes = 0;
	bool has_extern_inline = false;

	FOR_EACH_POINTER (struct source_item, item, facts->items) {
		for (const struct c_declarator *declarator = item->syntax->declarators;
		     item->symbols->len && declarator; declarator = declarator->next) {
			const char *name = tokens->at[declarator->name].name->text;

			if (source_find_empty_bound(tokens, declarator) != C_NO_TOKEN)
				g_string_append_printf(
					lengths, "unsigned " LENGTH_PREFIX "%s = sizeof %s / sizeof *%s;\n",
					name, name, name);
			if (!declarator->body)
				continue;
			const struct source_symbol *symbol = item->symbols->pdata[0];
			const struct c_token *last = &tokens->at[declarator->body->range.end - 1],
					     *first = &tokens->at[last->partner];

			has_extern_inline |= symbol->is_inline && !symbol->is_static;
			g_string_append_len(text, tokens->text + copied_bytes,
					    first->offset + first->size_bytes - copied_bytes);
			copied_bytes = last->offset;
		}
	}
	g_string_append_len(text, tokens->text + copied_bytes,
			    tokens->at[tokens->count].offset - copied_bytes);
	g_string_append_printf(text, "\n%s", lengths->str);
	return lengths->len || has_extern_inline ? g_steal_pointer(&text) : NULL;
}

static void read_skeleton(struct source_facts *facts, GBytes *assembly)
{
	OWNED(asm_file) file = asm_file_parse(g_bytes_get_data(assembly, NULL), g_bytes_get_size(assembly));

	for (uint32_t i = 0; i + 1 < file->statements->len; i++) {
		if (asm_statement_at(file, i)->kind != ASM_LABEL)
			continue;
		g_autofree char *label = asm_text_copy(asm_name(file, asm_statement_at(file, i)));
		bool is_length = g_str_has_prefix(label, LENGTH_PREFIX);
		struct source_symbol *symbol = g_hash_table_lookup(
			facts->symbols_by_name, label + (is_length ? strlen(LENGTH_PREFIX) : 0));
		const struct asm_statement *value = asm_statement_at(file, i + 1);

		if (symbol && !is_length)
			symbol->is_emitted = true;
		else if (symbol && !asm_text_is(asm_name(file, value), ".zero"))
			symbol->length = g_ascii_strtoull(asm_operands(file, value).start, NULL, 0);
	}
}

bool source_probe(struct source_facts *facts, const struct source_compiler *compiler)
{
	g_autoptr(GString) skeleton = write_skeleton(facts);
	g_autoptr(GBytes) assembly =
		skeleton ? ask(compiler, "-S -O0 -w -g0 -fno-lto", "cpp-output", skeleton) : NULL;

	if (assembly && g_bytes_get_size(assembly) <= ASM_LIMIT_BYTES)
		read_skeleton(facts, assembly);
	else if (skeleton)
		return false;
	return find_builtins(facts, compiler);
}
