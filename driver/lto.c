#include "driver/lto.h"

#include "common/bytes.h"
#include "common/each.h"
#include "common/files.h"
#include "common/process.h"
#include "driver/blocks.h"
#include "driver/cache.h"
#include "driver/guide.h"

#include <elf.h>
#include <stdio.h>

#define LINKED_FILE_VARIABLE "SLICER_LINKED_FILE"

bool lto_is_on(const struct command *command)
{
	const struct argument *last = command_find(command, "-flto -flto=* -fno-lto");

	return last && !g_str_equal(last->text, "-fno-lto");
}

bool lto_make_object(struct compilation *work)
{
	g_autoptr(GPtrArray) arguments = step_code_options(work, ROLES_COMPILE);

	work->record->is_lto = true;
	guide_add_options(work, arguments);
	arguments_add(arguments, "-c", "-x", "c", work->source, "-o", work->object, NULL);
	return toolchain_run(arguments, &work->diagnostics) == 0;
}

void lto_watch_link(const struct build_settings *settings, const char *name)
{
	g_autofree char *hook = g_build_filename(settings->hook_folder, "hook.so", NULL);

	environment_append("LD_PRELOAD", hook);
	g_setenv(LINKED_FILE_VARIABLE, name, TRUE);
}

const char *lto_linked_file(void)
{
	return g_getenv(LINKED_FILE_VARIABLE);
}

/* Assembles generated code into `object`, and records it. */
static bool build_piece(const struct toolchain *toolchain, GBytes *assembly, const char *file,
			const char *number, const char *object)
{
	g_autofree char *name = g_strdup_printf("%s(lto %lu)", file, strtoul(number, NULL, 10));
	COMPILATION work = {.toolchain = toolchain,
			    .settings = toolchain->settings,
			    .object = object,
			    .record = object_record_new(name, "")};
	bool is_built = blocks_make_object(&work, assembly);

	work.record->is_lto = true;
	if (is_built && work.settings->grain == GRAIN_BLOCK &&
	    work.settings->tree == base_tree(work.settings->pgo))
		blocks_remember(&work, assembly);
	if (!is_built)
		object_record_blame(work.record, name, work.error);
	object_record_save(work.record, work.settings->state, work.settings->tree);
	return is_built;
}

static uint64_t hash_input(uint64_t key, GBytes *input)
{
	static const char option[] = "'-fltrans-output-list=";
	const char *start = g_bytes_get_data(input, NULL), *end = start + g_bytes_get_size(input);
	const char *name = memmem(start, (size_t)(end - start), option, strlen(option)) ?: end;
	const char *rest = name == end ? end : strchrnul(name + 1, '\'');

	return hash_bytes(hash_bytes(key, start, (size_t)(name - start)), rest, (size_t)(end - rest));
}

/* A partition holds all that its code depends on, but for the options. Those that name side files hold the
 * link's temporary names. */
static uint64_t hash_partition(const struct toolchain *toolchain)
{
	uint64_t key = toolchain->key;

	FOR_EACH (struct argument, argument, toolchain->command->arguments) {
		g_autoptr(GBytes) input = argument->role == ROLE_INPUT ? file_read(argument->text) : NULL;

		if (input)
			key = hash_input(key, input);
		else if ((argument->role & ROLES_COMPILE) && !g_str_has_prefix(argument->text, "-dump"))
			key = hash_text(hash_text(key, argument->text), argument->value ?: "");
	}
	return key;
}

/* Every tree links the same objects, so only the first generates their code. NULL if the compiler fails. */
static GBytes *compile_partition(const struct toolchain *toolchain)
{
	const char *state = toolchain->settings->state;
	uint64_t key = hash_partition(toolchain);
	g_autoptr(GVariant) notes = NULL;
	GBytes *assembly =
		step_is_cacheable(toolchain->command) ? cache_get(state, key, "partition", &notes) : NULL;

	if (assembly)
		return assembly;

	g_autofree char *path = scratch_path(".s");
	g_autoptr(GPtrArray) arguments = step_code_options(
		&(struct compilation){.toolchain = toolchain, .settings = toolchain->settings},
		ROLES_COMPILE);

	arguments_add(arguments, "-S", "-o", path, "-x", "lto", NULL);
	FOR_EACH (struct argument, argument, toolchain->command->arguments)
		if (argument->role == ROLE_INPUT)
			arguments_add(arguments, argument->text, NULL);
	if (toolchain_run(arguments, NULL) == 0 && (assembly = file_read(path)))
		cache_put(state, key, "partition", assembly, g_variant_new_bytestring(""));
	return assembly;
}

int lto_run_gcc_partition(const struct toolchain *toolchain)
{
	const char *object = toolchain->command->output, *partition = g_strrstr(object, ".ltrans.o");
	g_autoptr(GBytes) assembly = compile_partition(toolchain);
	g_autoptr(GPtrArray) original = command_select(toolchain->command, ROLES_ALL);

	/* The object is called NAME.ltransN.ltrans.o. */
	while (partition && partition > object && g_ascii_isdigit(partition[-1]))
		partition--;
	if (!assembly)
		return EXIT_FAILURE;
	if (build_piece(toolchain, assembly, lto_linked_file(), partition ? partition : "", object))
		return EXIT_SUCCESS;
	return toolchain_run(original, NULL);
}

static bool file_starts_with(const char *path, const char *magic)
{
	g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, NULL);

	return file && g_mapped_file_get_length(file) >= strlen(magic) &&
	       memcmp(g_mapped_file_get_contents(file), magic, strlen(magic)) == 0;
}

static bool is_bitcode(const struct argument *argument)
{
	return argument->role == ROLE_INPUT && file_starts_with(argument->text, "BC\xc0\xde");
}

/* The objects, as arguments; NULL if the link fails or its code cannot be rewritten. */
static GArray *generate_objects(const struct toolchain *toolchain, const char *name)
{
	g_autofree char *folder = scratch_path("");
	g_autofree char *stem = g_build_filename(folder, "lto.s", NULL);
	g_autoptr(GPtrArray) arguments = command_select(toolchain->command, ROLES_ALL);
	g_autoptr(GArray) objects = g_array_new(FALSE, FALSE, sizeof(struct argument));
	g_autofree char *diagnostics = NULL;

	folder_make(folder);
	arguments_add(arguments, "-Wl,-plugin-opt=-function-sections", "-Wl,-plugin-opt=emit-asm", "-o", stem,
		      NULL);
	if (toolchain_run(arguments, &diagnostics) != 0)
		return NULL;

	/* ThinLTO adds a number to the name for each module. */
	g_autoptr(GPtrArray) pieces = folder_list(folder);

	FOR_EACH_POINTER (char, piece, pieces) {
		g_autoptr(GBytes) assembly = file_starts_with(piece, ELFMAG) ? NULL : file_read(piece);
		g_autofree char *object = g_strconcat(piece, ".o", NULL);

		if (!assembly || !g_bytes_get_size(assembly))
			continue;
		if (!build_piece(toolchain, assembly, name, piece + strlen(stem), object))
			return NULL;
		g_array_append_vals(objects,
				    &(struct argument){ROLE_INPUT, text_intern(object), NULL, "none"}, 1);
	}
	return g_steal_pointer(&objects);
}

/* Modules run their constructors in the order of their numbers, which the names do not sort by. */
static int compare_pieces(const void *left, const void *right)
{
	return strverscmp(((const struct argument *)left)->text, ((const struct argument *)right)->text);
}

/* lld links generated code after the other objects, and GNU's linkers where the first bitcode stood. Either
 * way it comes before the archives, whose bitcode it already holds. */
static guint choose_position(const struct command *command)
{
	bool is_lld = command_find(command, "-fuse-ld=lld*");
	guint position = 0;

	FOR_EACH (struct argument, argument, command->arguments) {
		guint index = (guint)(argument - (struct argument *)(void *)command->arguments->data);

		if (!is_lld && is_bitcode(argument))
			return index;
		if (argument->role == ROLE_INPUT && g_str_has_suffix(argument->text, ".o"))
			position = index + 1;
	}
	return position;
}

GArray *lto_replace_bitcode(const struct toolchain *toolchain, const char *name)
{
	GArray *arguments = g_array_copy(toolchain->command->arguments);
	bool has_bitcode = lto_is_on(toolchain->command);

	FOR_EACH (struct argument, argument, arguments)
		has_bitcode = has_bitcode || is_bitcode(argument);

	g_autoptr(GArray) objects = has_bitcode ? generate_objects(toolchain, name) : NULL;

	if (!objects || !objects->len)
		return arguments;
	g_array_sort(objects, compare_pieces);
	g_array_insert_vals(arguments, choose_position(toolchain->command), objects->data, objects->len);
	for (guint i = arguments->len; i-- > 0;)
		if (is_bitcode(&g_array_index(arguments, struct argument, i)))
			g_array_remove_index(arguments, i);
	return arguments;
}
