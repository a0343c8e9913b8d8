#include "driver/compile.h"

#include "common/bytes.h"
#include "common/diag.h"
#include "common/each.h"
#include "common/files.h"
#include "common/process.h"
#include "driver/cache.h"
#include "driver/records.h"
#include "instrumenter/function_tracers.h"
#include "instrumenter/gates.h"
#include "splitter/sections.h"

#include <stdio.h>

/* These read or write files that the cache knows nothing of. */
static const char UNCACHEABLE[] =
	"-fprofile-* -fauto-profile* -fbranch-probabilities --coverage -ftest-coverage "
	"-fplugin* -fpass-plugin* -fsanitize-ignorelist* -fsanitize-blacklist* -gsplit-dwarf* "
	"-fstack-usage -fcallgraph-info* -save-temps* -fdump-* -fopt-info* -ftime-trace* "
	"-fsave-optimization-record* -aux-info -Wa,-a*";

struct compilation {
	const struct toolchain *toolchain;
	const struct build_settings *settings;
	const struct compile_request *request;
	GBytes *preprocessed;
	uint64_t key;
	bool is_cacheable;
	struct object_record *record;
};

static GPtrArray *select_options(const struct compilation *work, enum role roles)
{
	GPtrArray *arguments = toolchain_select(work->toolchain, roles);

	if (work->settings->root != work->settings->source)
		g_ptr_array_add(arguments, g_strconcat("-ffile-prefix-map=", work->settings->root, "=",
						       work->settings->source, NULL));
	return arguments;
}

/* Left alone, the compiler would name the dependency file and its target after our temporary output. */
static GPtrArray *select_with_dependencies(const struct compilation *work)
{
	const struct command *command = work->toolchain->command;
	GPtrArray *arguments = select_options(work, ROLES_COMPILE | ROLE_DEPENDENCY);
	g_autofree char *file = path_with_extension(work->request->target, ".d");

	if (command_find(command, "-MD -MMD") && !command_find(command, "-MF*"))
		arguments_add(arguments, "-MF", file, NULL);
	if (command_find(command, "-MD -MMD") && !command_find(command, "-MT* -MQ*"))
		arguments_add(arguments, "-MQ", work->request->target, NULL);
	return arguments;
}

/* Runs one step and frees its arguments. A failure sets `error` to its first complaint. */
static bool run_step(GPtrArray *arguments, const char *stage, const char *language, const char *input,
		     const char *output, char **diagnostics, GError **error)
{
	g_autoptr(GPtrArray) owned = arguments;
	g_autofree char *text = NULL;

	arguments_add(owned, stage, "-x", language, input, "-o", output, NULL);
	if (toolchain_run(owned, &text) == 0) {
		if (diagnostics)
			*diagnostics = g_steal_pointer(&text);
		return true;
	}

	const char *complaint = strcasestr(text, "error");

	while (complaint && complaint > text && complaint[-1] != '\n')
		complaint--;
	complaint = complaint ? complaint : text;
	*error = g_error_new(SLICER_ERROR, 0, "%.*s", (int)strcspn(complaint, "\n"), complaint);
	return false;
}

static uint64_t hash_file(uint64_t seed, GBytes *bytes)
{
	return bytes ? hash_bytes(seed, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes)) : seed;
}

/* The preprocessed text is the cache's key, so no change to a header can go unseen. */
static bool preprocess(struct compilation *work, GError **error)
{
	g_autofree char *path = scratch_path(".i");
	g_autofree char *folder = g_get_current_dir();
	g_autoptr(GPtrArray) options = select_options(work, ROLES_COMPILE);
	g_autoptr(GBytes) source = file_read(work->request->source);

	if (!run_step(select_with_dependencies(work), "-E", "c", work->request->source, path, NULL, error))
		return false;
	work->preprocessed = file_read(path);
	arguments_add(options, folder, work->request->source, work->request->name, NULL);
	work->key = hash_file(hash_file(work->toolchain->key, work->preprocessed), source);
	FOR_EACH_POINTER (char, option, options)
		work->key = hash_text(work->key, option);
	work->is_cacheable = !command_find(work->toolchain->command, UNCACHEABLE);
	return true;
}

static bool assemble(const struct compilation *work, const GString *assembly, GError **error)
{
	g_autofree char *path = scratch_path(".s");

	file_write(path, assembly->str, assembly->len);
	return run_step(select_options(work, ROLE_OPTION | ROLE_TARGET), "-c", "assembler", path,
			work->request->object, NULL, error);
}

static struct asm_file *compile_to_assembly(const struct compilation *work, char **diagnostics,
					    GError **error)
{
	/* The compiler names its side files after its output. */
	g_autofree char *path = work->is_cacheable ? scratch_path(".s")
						   : path_with_extension(work->request->object, ".slicer-s");
	GPtrArray *arguments = select_options(work, ROLES_COMPILE);

	arguments_add(arguments, "-ffunction-sections",
		      work->toolchain->is_clang ? "-funique-section-names" : NULL, NULL);
	if (!run_step(arguments, "-S", "c", work->request->source, path, diagnostics, error))
		return NULL;

	g_autoptr(GBytes) text = file_read(path);

	path_remove(path);
	if (g_bytes_get_size(text) <= ASM_LIMIT_BYTES)
		return asm_file_parse(g_bytes_get_data(text, NULL), g_bytes_get_size(text));
	*error = g_error_new(SLICER_ERROR, 0, "its assembly is over the limit of %d bytes", ASM_LIMIT_BYTES);
	return NULL;
}

static void measure_units(GPtrArray *units, const char *path)
{
	OWNED(object) object = object_read(path);
	g_autoptr(GHashTable) sections = g_hash_table_new(NULL, NULL);

	if (!object)
		die("cannot read the object file '%s'", path);
	FOR_EACH (struct object_section, section, object->sections)
		g_hash_table_insert(sections, (void *)section->name, section);
	FOR_EACH_POINTER (struct unit, unit, units) {
		const struct object_section *section = g_hash_table_lookup(sections, unit->section);

		unit->size_bytes = section ? section->size_bytes : 0;
		unit->align_bytes = section ? section->align_bytes : 1;
	}
}

static bool take_from_cache(struct compilation *work, const char *path, char **diagnostics)
{
	g_autoptr(GVariant) entry = work->is_cacheable ? file_read_variant(path, "(ayvay)") : NULL;
	g_autoptr(GVariant) record = NULL;
	g_autoptr(GVariant) object = NULL;

	if (!entry)
		return false;
	g_variant_get(entry, "(^ayv@ay)", diagnostics, &record, &object);

	g_autoptr(GBytes) packed = g_variant_get_data_as_bytes(object);
	g_autoptr(GBytes) bytes = bytes_expand(packed, G_MAXSSIZE);

	if (!bytes) {
		g_clear_pointer(diagnostics, g_free);
		return false;
	}
	path_remove(work->request->object);
	file_write_bytes(work->request->object, bytes);
	object_record_free(work->record);
	work->record = object_record_unpack(record);
	return true;
}

static void put_in_cache(const struct compilation *work, const char *path, const char *diagnostics)
{
	g_autoptr(GBytes) object = file_read(work->request->object);
	g_autoptr(GBytes) packed = bytes_compress(g_bytes_get_data(object, NULL), g_bytes_get_size(object));

	file_write_variant(path,
			   g_variant_new("(^ayv@ay)", diagnostics, object_record_pack(work->record),
					 g_variant_new_from_bytes(G_VARIANT_TYPE_BYTESTRING, packed, TRUE)));
}

/* The compiler's own code, with each function in a section that a layout can name. */
static bool build_plain(struct compilation *work, char **diagnostics, GError **error)
{
	g_autofree char *path = cache_path(work->settings->state, work->key, "object");

	if (take_from_cache(work, path, diagnostics))
		return true;

	OWNED(asm_file) assembly = compile_to_assembly(work, diagnostics, error);

	if (!assembly)
		return false;

	g_autoptr(GString) text = sections_name(assembly, work->request->name, work->record->units);

	if (!assemble(work, text, error))
		return false;
	measure_units(work->record->units, work->request->object);
	if (work->is_cacheable && !strstr(text->str, ".incbin") && !strstr(text->str, ".include"))
		put_in_cache(work, path, *diagnostics);
	return true;
}

/* The source names of the functions that have code of their own: "f" for a clone such as f.part.0. */
static GHashTable *list_emitted(const GPtrArray *units)
{
	GHashTable *emitted = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

	FOR_EACH_POINTER (struct unit, unit, units) {
		g_auto(GStrv) names = g_strsplit(unit->names, " ", 0);

		for (char **name = names; *name; name++)
			g_hash_table_add(emitted, g_strndup(*name, strcspn(*name, ".")));
	}
	return emitted;
}

static void keep_source(const struct compilation *work, const GString *text)
{
	g_autofree char *name = g_strconcat(work->request->name, ".i", NULL);
	g_autofree char *path = g_build_filename(work->settings->state, "sources", name, NULL);

	file_write(path, text->str, text->len);
}

static bool build_traced(struct compilation *work, GError **error)
{
	struct object_record *record = work->record;
	g_autoptr(GHashTable) emitted = list_emitted(record->units);
	g_autoptr(GString) text = function_tracers_insert(g_bytes_get_data(work->preprocessed, NULL),
							  g_bytes_get_size(work->preprocessed), emitted,
							  record->functions, error);

	if (!text)
		return false;

	g_autofree char *gates = gates_define(work->key, record->functions);
	g_autofree char *quoted = g_strescape(gates, NULL);
	g_autofree char *path = scratch_path(".i");
	GPtrArray *arguments = select_options(work, ROLE_OPTION | ROLE_TARGET);

	g_string_append_printf(text, "\n__asm__(\"%s\");\n", quoted);
	if (work->settings->keeps_sources)
		keep_source(work, text);
	file_write(path, text->str, text->len);
	record->id = work->key;
	g_ptr_array_set_size(record->units, 0);
	arguments_add(arguments, "-w", "-g0", "-fno-lto", NULL);
	return run_step(arguments, "-c", "cpp-output", path, work->request->object, NULL, error);
}

static int build_unchanged(const struct compilation *work)
{
	g_autoptr(GPtrArray) arguments = select_with_dependencies(work);

	arguments_add(arguments, "-c", "-x", "c", work->request->source, "-o", work->request->object, NULL);
	return toolchain_run(arguments, NULL);
}

int compile_run(const struct toolchain *toolchain, const struct compile_request *request)
{
	g_autofree char *source = g_path_get_basename(request->source);
	struct compilation work = {.toolchain = toolchain,
				   .settings = toolchain->settings,
				   .request = request,
				   .record = object_record_new(request->name, source)};
	g_autofree char *diagnostics = NULL;
	g_autoptr(GError) error = NULL;
	int status = 0;

	if (preprocess(&work, &error) && build_plain(&work, &diagnostics, &error) &&
	    (work.settings->tree != TREE_TRACED || build_traced(&work, &error))) {
		fputs(diagnostics, stderr);
	} else {
		g_assert(error);
		/* This also gives a file that does not compile its true messages and status. */
		g_autofree char *problem = g_strdup_printf("%s: %s", request->source, error->message);

		status = build_unchanged(&work);
		object_record_free(work.record);
		work.record = object_record_new(request->name, source);
		work.record->problem = g_intern_string(problem);
	}
	if (status == 0)
		object_record_save(work.record, work.settings->state, work.settings->tree);
	object_record_free(work.record);
	g_clear_pointer(&work.preprocessed, g_bytes_unref);
	return status;
}
