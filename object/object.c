#include "object/object.h"

#include "common/bytes.h"
#include "common/each.h"

/* bfd.h insists on this outside Debian. */
#define PACKAGE "slicer"
#include <bfd.h>
#include <elf.h>

struct object *object_new(void)
{
	struct object *object = g_new0(struct object, 1);

	object->sections = g_array_new(FALSE, FALSE, sizeof(struct object_section));
	object->symbols = g_array_new(FALSE, FALSE, sizeof(struct object_symbol));
	object->imports = g_array_new(FALSE, FALSE, sizeof(struct object_import));
	object->libraries = g_ptr_array_new();
	object->run_paths = g_ptr_array_new();
	return object;
}

void object_free(struct object *object)
{
	g_array_unref(object->sections);
	g_array_unref(object->symbols);
	g_array_unref(object->imports);
	g_ptr_array_unref(object->libraries);
	g_ptr_array_unref(object->run_paths);
	g_free(object);
}

const struct object_section *object_find_section(const struct object *object, const char *name)
{
	FOR_EACH (struct object_section, section, object->sections)
		if (g_str_equal(section->name, name))
			return section;
	return NULL;
}

static void read_sections(struct object *object, const bfd *file)
{
	for (const asection *section = file->sections; section; section = section->next) {
		struct object_section entry = {
			text_intern(bfd_section_name(section)), bfd_section_vma(section),
			bfd_section_size(section), 1U << bfd_section_alignment(section),
			bfd_section_flags(section) & SEC_LOAD ? (uint64_t)section->filepos : 0};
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

		struct object_symbol entry = {text_intern(symbol->name),
					      text_intern(symbol->flags & BSF_LOCAL ? source : ""),
					      bfd_asymbol_value(symbol)};

		g_array_append_val(object->symbols, entry);
	}
}

static void read_imports(struct object *object, bfd *file)
{
	long table_bytes =
		bfd_get_file_flags(file) & (DYNAMIC | EXEC_P) ? bfd_get_dynamic_symtab_upper_bound(file) : 0;
	g_autofree asymbol **table = g_malloc(MAX(table_bytes, 0));
	long count = table ? bfd_canonicalize_dynamic_symtab(file, table) : 0;
	/* An executable's own functions cannot be overridden, and only an executable names its loader. */
	bool is_shared = !bfd_get_section_by_name(file, ".interp");

	for (long i = 0; i < count; i++) {
		bool is_hidden = false, is_defined = !bfd_is_und_section(table[i]->section);
		const char *version = bfd_get_symbol_version_string(file, table[i], false, &is_hidden);
		struct object_import import = {text_intern(table[i]->name),
					       is_defined,
					       table[i]->flags & BSF_WEAK,
					       version && *version,
					       table[i]->flags & BSF_GNU_INDIRECT_FUNCTION,
					       false};

		if (!is_defined ||
		    (is_shared && (table[i]->flags & (BSF_FUNCTION | BSF_GNU_INDIRECT_FUNCTION))))
			g_array_append_val(object->imports, import);
	}
}

/* Empty if there is no such section. */
static bfd_byte *read_contents(bfd *file, const char *name, size_t *size_bytes)
{
	asection *section = bfd_get_section_by_name(file, name);
	bfd_byte *contents = NULL;

	*size_bytes = section && bfd_malloc_and_get_section(file, section, &contents) ? section->size : 0;
	return contents;
}

static void read_dynamic_entries(struct object *object, bfd *file)
{
	size_t entries_bytes = 0, strings_bytes = 0, word_bytes = bfd_get_arch_size(file) / CHAR_BIT;
	g_autofree bfd_byte *entries = read_contents(file, ".dynamic", &entries_bytes);
	g_autofree bfd_byte *strings = read_contents(file, ".dynstr", &strings_bytes);

	for (size_t at = 0; at + 2 * word_bytes <= entries_bytes; at += 2 * word_bytes) {
		uint64_t tag = bfd_get(word_bytes * CHAR_BIT, file, entries + at);
		uint64_t offset = bfd_get(word_bytes * CHAR_BIT, file, entries + at + word_bytes);

		if ((tag != DT_NEEDED && tag != DT_RPATH && tag != DT_RUNPATH) || offset >= strings_bytes)
			continue;

		g_autofree char *text = g_strndup((char *)strings + offset, strings_bytes - offset);

		g_ptr_array_add(tag == DT_NEEDED ? object->libraries : object->run_paths,
				(void *)text_intern(text));
	}
}

/* libbfd keeps its error code and its cache of open files in globals. */
static GMutex lock;

static struct object *read_open_file(bfd *file)
{
	struct object *object = bfd_check_format(file, bfd_object) ? object_new() : NULL;

	if (object) {
		read_sections(object, file);
		read_symbols(object, file);
		read_imports(object, file);
		read_dynamic_entries(object, file);
	}
	return object;
}

struct object *object_read(const char *path)
{
	g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);

	bfd_init();
	bfd *file = bfd_openr(path, NULL);
	struct object *object = file ? read_open_file(file) : NULL;

	if (file)
		bfd_close(file);
	return object;
}

void archive_read(const char *path, void (*visit)(const char *name, const struct object *member, void *data),
		  void *data)
{
	g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);

	bfd_init();
	bfd *archive = bfd_openr(path, NULL);

	for (bfd *file = NULL; archive && bfd_check_format(archive, bfd_archive) &&
			       (file = bfd_openr_next_archived_file(archive, file));) {
		OWNED(object) member = read_open_file(file);

		if (member)
			visit(bfd_get_filename(file), member, data);
	}
	if (archive)
		bfd_close(archive);
}
