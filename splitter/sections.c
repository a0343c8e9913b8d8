#include "splitter/sections.h"

#include "common/bytes.h"
#include "common/each.h"
#include "syntax/asm_writer.h"

#include <inttypes.h>

/* Words, separated by spaces, each once. */
struct word_list {
	GString *text;
	GHashTable *seen;
};

static void word_list_add(struct word_list *list, struct asm_text word)
{
	char *copy = asm_text_copy(word);

	if (!g_hash_table_add(list->seen, copy))
		return;
	if (list->text->len)
		g_string_append_c(list->text, ' ');
	g_string_append(list->text, copy);
}

static struct word_list word_list_begin(void)
{
	return (struct word_list){g_string_new(NULL),
				  g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
}

static const char *word_list_end(struct word_list *list)
{
	const char *text = text_intern(list->text->str);

	g_string_free(list->text, TRUE);
	g_hash_table_unref(list->seen);
	return text;
}

static struct unit *unit_describe(const struct asm_file *file, const struct asm_section *section,
				  const char *object, const char *part)
{
	struct asm_text owner;
	const char *prefix = asm_section_owner(file, section, &owner);

	if (!prefix)
		return NULL;

	struct word_list names = word_list_begin(), references = word_list_begin();
	uint64_t shape = 0;

	FOR_EACH (uint32_t, index, section->statements) {
		const struct asm_statement *statement = asm_statement_at(file, *index);
		struct asm_text operands = asm_operands(file, statement), symbol;

		if (statement->kind == ASM_LABEL && !asm_is_local_label(asm_name(file, statement)))
			word_list_add(&names, asm_name(file, statement));
		if (statement->kind == ASM_INSTRUCTION)
			shape = hash_bytes(shape, asm_name(file, statement).start,
					   asm_name(file, statement).length);
		while (statement->kind == ASM_INSTRUCTION && asm_next_symbol(&operands, &symbol))
			if (!asm_is_local_label(symbol))
				word_list_add(&references, symbol);
	}

	struct unit unit = {.object = text_intern(object),
			    .shape = shape,
			    .names = word_list_end(&names),
			    .references = word_list_end(&references)};
	g_autofree char *symbol = asm_text_copy(owner);
	/* A hash keeps the user's names out of linker scripts. */
	g_autofree char *name = g_strdup_printf("%s%016" PRIx64, prefix,
						hash_text(hash_text(hash_text(0, object), part), symbol));

	unit.symbol = text_intern(symbol);
	unit.section = text_intern(name);
	return g_memdup2(&unit, sizeof unit);
}

/* `.set alias, function` gives a unit another name. gcc also uses it to fold identical functions. */
static void add_aliases(const struct asm_file *file, GPtrArray *units)
{
	g_autoptr(GHashTable) by_symbol = g_hash_table_new(g_str_hash, g_str_equal);

	FOR_EACH_POINTER (struct unit, unit, units)
		g_hash_table_insert(by_symbol, (void *)unit->symbol, unit);
	FOR_EACH (struct asm_statement, statement, file->statements) {
		if (statement->kind != ASM_DIRECTIVE || !asm_text_is(asm_name(file, statement), ".set"))
			continue;
		struct asm_text operands = asm_operands(file, statement), alias = asm_next_operand(&operands);
		g_autofree char *target = asm_text_copy(asm_next_operand(&operands));
		struct unit *unit = g_hash_table_lookup(by_symbol, target);
		g_autofree char *names =
			unit ? g_strdup_printf("%s %.*s", unit->names, ASM_PRINT(alias)) : NULL;

		if (unit)
			unit->names = text_intern(names);
	}
}

GString *sections_name(const struct asm_file *file, const char *object, const char *part, GPtrArray *units)
{
	g_autofree struct unit **by_section = g_new0(struct unit *, file->sections->len);
	struct asm_writer writer = asm_writer_begin(file);

	FOR_EACH_POINTER (struct asm_section, section, file->sections)
		if ((by_section[section->index] = unit_describe(file, section, object, part)))
			g_ptr_array_add(units, by_section[section->index]);
	add_aliases(file, units);
	FOR_EACH (struct asm_statement, statement, file->statements) {
		if (!statement->switches_section || !by_section[statement->section])
			continue;
		struct asm_text operands = asm_operands(file, statement), name = asm_next_operand(&operands);

		if (!name.length)
			continue;
		asm_writer_copy_to(&writer, (uint32_t)(name.start - file->text));
		g_string_append(writer.text, by_section[statement->section]->section);
		writer.copied_bytes += name.length;
	}
	return asm_writer_finish(&writer);
}
