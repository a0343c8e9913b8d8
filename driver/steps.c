#include "driver/steps.h"

#include "common/bytes.h"
#include "common/diag.h"
#include "common/each.h"
#include "common/files.h"
#include "common/process.h"
#include "driver/cache.h"
#include "driver/guide.h"
#include "driver/inputs.h"
#include "splitter/sections.h"

/* These read or write files that the cache knows nothing of. */
static const char UNCACHEABLE[] =
	"-fprofile-* -fauto-profile* -fbranch-probabilities --coverage -ftest-coverage "
	"-fplugin* -fpass-plugin* -fsanitize-ignorelist* -fsanitize-blacklist* -gsplit-dwarf* "
	"-fstack-usage -fcallgraph-info* -save-temps* -fdump-* -fopt-info* -ftime-trace* "
	"-fsave-optimization-record* -aux-info -Wa,-a*";

bool step_is_cacheable(const struct command *command)
{
	return !command_find(command, UNCACHEABLE);
}

void compilation_clear(struct compilation *work)
{
	g_clear_pointer(&work->record, object_record_free);
	g_clear_pointer(&work->preprocessed, g_bytes_unref);
	g_clear_pointer(&work->assembly, g_bytes_unref);
	g_clear_pointer(&work->diagnostics, g_free);
	g_clear_error(&work->error);
}

GPtrArray *step_options(const struct compilation *work, enum role roles)
{
	const struct build_settings *settings = work->settings;
	GPtrArray *arguments = toolchain_select(work->toolchain, roles);

	if (settings->root != settings->source)
		g_ptr_array_add(arguments, g_strconcat("-ffile-prefix-map=", settings->root, "=",
						       settings->source, NULL));
	return arguments;
}

/* NULL if the command asks for none. */
static char *dependency_file(const struct compilation *work)
{
	const struct argument *named = command_find(work->toolchain->command, "-MF*");

	if (!command_find(work->toolchain->command, "-MD -MMD"))
		return NULL;
	return named ? g_strdup(named->value ?: named->text + strlen("-MF"))
		     : path_with_extension(work->target, ".d");
}

/* Left alone, the compiler would name the dependency file and its target after our temporary output. */
static GPtrArray *options_with_dependencies(const struct compilation *work)
{
	const struct command *command = work->toolchain->command;
	GPtrArray *arguments = step_options(work, ROLES_COMPILE | ROLE_DEPENDENCY);
	g_autofree char *file = dependency_file(work);

	if (file && !command_find(command, "-MF*"))
		arguments_add(arguments, "-MF", file, NULL);
	if (file && !command_find(command, "-MT* -MQ*"))
		arguments_add(arguments, "-MQ", work->target, NULL);
	return arguments;
}

static char *run(struct compilation *work, GPtrArray *arguments, const char *stage, const char *language,
		 const char *input, const char *output)
{
	g_autoptr(GPtrArray) owned = arguments;
	g_autofree char *text = NULL;

	arguments_add(owned, stage, "-x", language, input, output ? "-o" : NULL, output, NULL);
	if (toolchain_run(owned, &text) == 0)
		return g_steal_pointer(&text);

	const char *complaint = strcasestr(text, "error:");

	while (complaint && complaint > text && complaint[-1] != '\n')
		complaint--;
	complaint = complaint ? complaint : text;
	g_clear_error(&work->error);
	g_set_error(&work->error, SLICER_ERROR, 0, "%.*s", (int)strcspn(complaint, "\n"), complaint);
	return NULL;
}

bool step_run(struct compilation *work, GPtrArray *arguments, const char *stage, const char *language,
	      const char *input, const char *output)
{
	g_autofree char *diagnostics = run(work, arguments, stage, language, input, output);

	return diagnostics;
}

static GBytes *take_file(const char *path)
{
	GBytes *bytes = file_read(path);

	path_remove(path);
	return bytes;
}

GBytes *step_capture(struct compilation *work, GPtrArray *arguments, const char *stage, const char *language,
		     const char *input)
{
	g_autofree char *path = scratch_path(".out");

	return step_run(work, arguments, stage, language, input, path) ? take_file(path) : NULL;
}

static uint64_t hash_file(uint64_t seed, GBytes *bytes)
{
	return bytes ? hash_bytes(seed, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes)) : seed;
}

GPtrArray *step_code_options(const struct compilation *work, enum role roles)
{
	GPtrArray *arguments = step_options(work, roles);

	arguments_add(arguments, "-ffunction-sections",
		      work->toolchain->is_clang ? "-funique-section-names" : NULL, NULL);
	return arguments;
}

/* The preprocessed text is the cache's key, so no change to a header can go unseen. */
static bool run_preprocessor(struct compilation *work)
{
	g_autofree char *folder = g_get_current_dir();
	g_autoptr(GPtrArray) options = step_code_options(work, ROLES_COMPILE);
	g_autoptr(GBytes) source = file_read(work->source);

	work->preprocessed = step_capture(work, options_with_dependencies(work), "-E", "c", work->source);
	arguments_add(options, folder, work->source, work->record->name, NULL);
	work->key = hash_file(hash_file(work->toolchain->key, work->preprocessed), source);
	FOR_EACH_POINTER (char, option, options)
		work->key = hash_text(work->key, option);
	work->key += work->settings->profile_key + (work->settings->tree == TREE_PROFILING);
	work->is_cacheable = step_is_cacheable(work->toolchain->command);
	return work->preprocessed;
}

static void remember(const struct compilation *work, const char *dependencies)
{
	g_autoptr(GPtrArray) arguments = options_with_dependencies(work);
	g_autofree char *text = cache_path(work->settings->state, work->key, "preprocessed");

	inputs_remember(work, arguments, dependencies);
	if (work->settings->grain == GRAIN_FUNCTION && !path_exists(text))
		cache_put(work->settings->state, work->key, "preprocessed", work->preprocessed,
			  g_variant_new("()"));
}

GBytes *step_recall(struct compilation *work)
{
	const struct build_settings *settings = work->settings;
	bool needs_text =
		settings->split || (settings->grain == GRAIN_FUNCTION && settings->tree == TREE_TRACED);
	g_autoptr(GPtrArray) arguments = options_with_dependencies(work);
	g_autoptr(GBytes) dependencies = inputs_recall(work, arguments);
	g_autoptr(GVariant) notes = NULL;

	work->is_cacheable = step_is_cacheable(work->toolchain->command);
	if (dependencies && needs_text)
		work->preprocessed = cache_get(settings->state, work->key, "preprocessed", &notes);
	return needs_text && !work->preprocessed ? NULL : g_steal_pointer(&dependencies);
}

bool step_preprocess(struct compilation *work)
{
	g_autofree char *path = dependency_file(work);
	g_autoptr(GBytes) dependencies = build_settings_follow(work->settings) ? step_recall(work) : NULL;

	if (dependencies && path) {
		/* To replace a file is to wait for the disk. */
		path_remove(path);
		file_write_bytes(path, dependencies);
	}
	if (dependencies)
		return true;
	if (!run_preprocessor(work))
		return false;
	if (work->is_cacheable && build_settings_lead(work->settings))
		remember(work, path);
	return true;
}

bool step_compile(struct compilation *work)
{
	const char *state = work->settings->state;
	g_autoptr(GVariant) diagnostics = NULL;

	if (work->assembly)
		return true;
	g_clear_pointer(&work->diagnostics, g_free);
	if (work->is_cacheable && (work->assembly = cache_get(state, work->key, "assembly", &diagnostics))) {
		work->diagnostics = g_variant_dup_bytestring(diagnostics, NULL);
		return true;
	}

	/* The compiler names its side files after its output. */
	g_autofree char *path =
		work->is_cacheable ? scratch_path(".s") : path_with_extension(work->object, ".slicer-s");

	GPtrArray *arguments = step_code_options(work, ROLES_COMPILE);

	guide_add_options(work, arguments);
	work->diagnostics = run(work, arguments, "-S", "c", work->source, path);
	work->assembly = work->diagnostics ? take_file(path) : NULL;
	if (work->assembly && work->is_cacheable)
		cache_put(state, work->key, "assembly", work->assembly,
			  g_variant_new_bytestring(work->diagnostics));
	return work->assembly;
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

struct asm_file *step_read_assembly(struct compilation *work, GBytes *assembly)
{
	if (g_bytes_get_size(assembly) <= ASM_LIMIT_BYTES)
		return asm_file_parse(g_bytes_get_data(assembly, NULL), g_bytes_get_size(assembly));
	g_set_error(&work->error, SLICER_ERROR, 0, "its assembly is over the limit of %d bytes",
		    ASM_LIMIT_BYTES);
	return NULL;
}

bool step_run_assembler(struct compilation *work, const GString *text, const char *option, const char *object)
{
	g_autofree char *path = scratch_path(".s");
	GPtrArray *arguments = step_options(work, ROLE_OPTION | ROLE_TARGET);

	/* The assembler reads these files, so the preprocessor's output says nothing about them. */
	work->is_cacheable &= !strstr(text->str, ".incbin") && !strstr(text->str, ".include");
	file_write(path, text->str, text->len);
	arguments_add(arguments, option, NULL);

	bool is_done = step_run(work, arguments, "-c", "assembler", path, object);

	path_remove(path);
	return is_done;
}

bool step_assemble(struct compilation *work, GBytes *assembly, const char *part, const char *object)
{
	OWNED(asm_file) file = step_read_assembly(work, assembly);
	g_autoptr(GPtrArray) units = units_new();
	g_autoptr(GString) text = file ? sections_name(file, work->record->name, part, units) : NULL;

	if (!text || !step_run_assembler(work, text, NULL, object))
		return false;
	measure_units(units, object);
	g_ptr_array_extend_and_steal(work->record->units, g_steal_pointer(&units));
	return true;
}

int step_run_original(const struct compilation *work, const char *option)
{
	g_autoptr(GPtrArray) arguments = options_with_dependencies(work);

	arguments_add(arguments, "-c", "-x", "c", work->source, "-o", work->object, option, NULL);
	return toolchain_run(arguments, NULL);
}
