#include "object/object.h"

/* bfd.h insists on this outside Debian. */
#define PACKAGE "slicer"
#include <bfd.h>

struct object *object_new(void)
{
	struct object *object = g_new0(struct object, 1);

	object->sections = g_array_new(FALSE, FALSE, sizeof(struct object_section));
	object->symbols = g_array_new(FALSE, FALSE, sizeof(struct object_symbol));
	return object;
}

void object_free(struct object *object)
{
	g_array_unref(object->sections);
	g_array_unref(object->symbols);
	g_free(object);
}

static void read_sections(struct object *object, const bfd *file)
{
	for (const asection *section = file->sections; section; section = section->next) {
		struct object_section entry = {g_intern_string(bfd_section_name(section)),
					       bfd_section_vma(section), bfd_section_size(section),
					       1U << bfd_section_alignment(section)};
		flagword flags = bfd_section_flags(section);

		/* Zeroed thread-local storage has an address but no place of its own. */
		if ((flags & SEC_ALLOC) && (flags & (SEC_THREAD_LOCAL | SEC_LOAD)) != SEC_THREAD_LOCAL)
			g_array_append_val(object->sections, entry);
	}
}

static void read_symbols(struct object *object, bfd *file)
{
	long table_bytes = bfd_get_symtab_upper_bound(file);
	g_autofree asymbol **table = g_malloc(MAX(table_bytes, 0));
	long count = table ? bfd_canonicalize_symtab(file, table) : 0;
	const char *source = "";

	for (long i = 0; i < count; i++) {
		const asymbol *symbol = table[i];

		if (symbol->flags & BSF_FILE)
			source = symbol->name;
		if (!(bfd_section_flags(symbol->section) & SEC_CODE) || (symbol->flags & BSF_SECTION_SYM))
			continue;

		struct object_symbol entry = {g_intern_string(symbol->name),
					      g_intern_string(symbol->flags & BSF_LOCAL ? source : ""),
					      bfd_asymbol_value(symbol)};

		g_array_append_val(object->symbols, entry);
	}
}

struct object *object_read(const char *path)
{
	/* libbfd keeps its error code and its cache of open files in globals. */
	static GMutex lock;
	g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
	struct object *object = NULL;

	bfd_init();
	bfd *file = bfd_openr(path, NULL);

	if (!file)
		return NULL;
	if (bfd_check_format(file, bfd_object)) {
		object = object_new();
		read_sections(object, file);
		read_symbols(object, file);
	}
	bfd_close(file);
	return object;
}
