#include "driver/binding.h"

#include "common/bytes.h"
#include "common/each.h"

/* With these, an indirect call is a weakness that the build has asked to be rid of. */
static const char AVOIDS_INDIRECT_CALLS[] = "-mindirect-branch=thunk* -mretpoline* -mlvi-*";

struct linked_file {
	GHashTable *functions, *uncertain;
};

struct binding {
	GHashTable *certain; /* in any file */
	GArray *files;       /* struct linked_file */
};

void binding_mark_certain(struct object *linked, const struct command *command)
{
	bool may_lack = command_find(command, "-shared --shared");

	FOR_EACH (struct argument, argument, command->arguments) {
		g_autoptr(GPtrArray) words = argument_linker_words(argument);

		FOR_EACH_POINTER (char, word, words) {
			if (option_matches(word, "-shared --shared -Bshareable undefs -zundefs "
						 "--unresolved-symbols* --warn-unresolved* --noinhibit-exec"))
				may_lack = true;
			else if (option_matches(word, "defs -zdefs --no-undefined"))
				may_lack = false;
		}
	}
	/* Only a library that the link has seen can have given a symbol its version. */
	FOR_EACH (struct object_import, import, linked->imports)
		import->is_certain =
			import->is_defined || (!import->is_weak && (import->is_versioned || !may_lack));
}

static void linked_file_clear(void *element)
{
	struct linked_file *file = element;

	g_hash_table_unref(file->functions);
	g_hash_table_unref(file->uncertain);
}

struct binding *binding_load(const char *state, enum tree tree)
{
	struct binding *binding = g_new(struct binding, 1);
	g_autoptr(GPtrArray) records = link_records_load(state, tree);

	*binding = (struct binding){g_hash_table_new(NULL, NULL),
				    g_array_new(FALSE, FALSE, sizeof(struct linked_file))};
	g_array_set_clear_func(binding->files, linked_file_clear);
	FOR_EACH_POINTER (struct object, linked, records) {
		struct linked_file file = {g_hash_table_new(NULL, NULL), g_hash_table_new(NULL, NULL)};

		FOR_EACH (struct object_import, import, linked->imports)
			g_hash_table_add(import->is_certain ? binding->certain : file.uncertain,
					 (void *)import->name);
		FOR_EACH (struct object_symbol, symbol, linked->symbols)
			g_hash_table_add(file.functions, (void *)symbol->name);
		g_array_append_val(binding->files, file);
	}
	FOR_EACH_POINTER (struct object, linked, records)
		FOR_EACH (struct object_import, import, linked->imports)
			if (import->has_resolver)
				g_hash_table_remove(binding->certain, import->name);
	return binding;
}

void binding_free(struct binding *binding)
{
	g_hash_table_unref(binding->certain);
	g_array_unref(binding->files);
	g_free(binding);
}

static void add_references(const struct binding *binding, const struct unit *unit, GHashTable *names,
			   GHashTable *barred)
{
	g_auto(GStrv) references = g_strsplit(unit->references, " ", 0);

	for (char **reference = references; *reference; reference++) {
		const char *name = text_intern(*reference);

		if (!g_hash_table_contains(binding->certain, name))
			continue;
		FOR_EACH (struct linked_file, file, binding->files)
			if (g_hash_table_contains(file->uncertain, name) &&
			    g_hash_table_contains(file->functions, unit->symbol))
				g_hash_table_add(barred, (void *)name);
		if (g_hash_table_contains(barred, name))
			g_hash_table_remove(names, name);
		else
			g_hash_table_add(names, (void *)name);
	}
}

void binding_choose(const struct binding *binding, const struct object_record *object, GHashTable *names)
{
	g_autoptr(GHashTable) barred = g_hash_table_new(NULL, NULL);

	for (char **option = object->assembler; *option; option++)
		if (option_matches(*option, AVOIDS_INDIRECT_CALLS))
			return;
	FOR_EACH_POINTER (struct unit, unit, object->units)
		add_references(binding, unit, names, barred);
}
