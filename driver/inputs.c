/* Line markers name the files that were read. A file that was not read matters too if it would now be found
 * first, so the folders of the search are checked for namesakes of those that were. */
#include "driver/inputs.h"

#include "common/bytes.h"
#include "common/each.h"
#include "common/files.h"
#include "common/process.h"

#include <stdlib.h>

/* The key, the digest, the files, the folders and the dependency file. */
#define RECORD_TYPE "(ttaayaayay)"

/* With these, markers miss a file, or more is written than one dependency file. */
static const char OPAQUE_OPTIONS[] = "-imacros* --imacros* -include-pch -fpch-* -fmodules* -remap -I- -F* "
				     "-iprefix* -iwithprefix* -ivfsoverlay* --include-* -MJ* -Wp,-M* -Wp,-i* "
				     "-Wp,-I* -Xpreprocessor -Xclang -specs* --specs* --config*";
static const char *const SEARCH_OPTIONS[] = {"-I", "-iquote", "-isystem", "-idirafter", NULL};
static const char *const SEARCH_VARIABLES[] = {"CPATH", "C_INCLUDE_PATH", NULL};

struct inputs {
	GPtrArray *files, *folders;
	GHashTable *own_files; /* all but the system's headers */
};

static char *inputs_path(const struct compilation *work, const GPtrArray *arguments)
{
	g_autofree char *folder = g_get_current_dir();
	uint64_t id = work->toolchain->key ^ work->toolchain->slicer_key ^ work->settings->profile_key;

	id = hash_text(hash_text(hash_text(id, folder), work->source), work->record->name);
	FOR_EACH_POINTER (char, argument, arguments)
		id = hash_text(id, argument);
	for (const char *const *variable = SEARCH_VARIABLES; *variable; variable++)
		id = hash_text(id, g_getenv(*variable) ?: "");
	return record_path(work->settings->state, base_tree(work->settings->pgo), "inputs", id);
}

static GHashTable *text_set_new(void)
{
	return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

/* Hashes the paths below `folder` that are made of `names` alone, in any order. */
static uint64_t hash_namesakes(const char *folder, GHashTable *names, GHashTable *visited)
{
	char *real = realpath(folder, NULL);
	g_autoptr(GDir) entries = real && g_hash_table_add(visited, real) ? g_dir_open(real, 0, NULL) : NULL;
	uint64_t seed = entries ? hash_text(0, real) : 0, sum = 0;

	for (const char *name = NULL; entries && (name = g_dir_read_name(entries));) {
		if (!g_hash_table_contains(names, name))
			continue;
		g_autofree char *path = g_build_filename(folder, name, NULL);

		if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
			sum += hash_text(seed, name);
		else
			sum += hash_namesakes(path, names, visited);
	}
	return sum;
}

static uint64_t hash_search(char **files, char **folders)
{
	g_autoptr(GHashTable) names = text_set_new(), visited = text_set_new();
	uint64_t sum = 0;

	for (; *files; files++) {
		g_autofree char **parts = g_strsplit(*files, "/", 0);

		for (char **part = parts; *part; part++)
			g_hash_table_add(names, *part);
	}
	for (; *folders; folders++)
		sum += hash_namesakes(*folders, names, visited);
	return sum;
}

/* The system's headers ask only for each other. */
static bool is_unsteady(const char *text, bool is_own)
{
	return strstr(text, "__DATE__") || strstr(text, "__TIME__") || strstr(text, "__TIMESTAMP__") ||
	       (is_own &&
		(strstr(text, "__has_include") || strstr(text, "__has_embed") || strstr(text, "#embed")));
}

/* 0 if a file is missing. With `own_files`, also if one is unsteady. */
static uint64_t hash_inputs(char **files, char **folders, GHashTable *own_files)
{
	uint64_t digest = hash_search(files, folders);

	for (; *files; files++) {
		g_autoptr(GBytes) bytes = file_read(*files);
		const char *text = bytes ? g_bytes_get_data(bytes, NULL) : NULL;

		if (!text || (own_files && is_unsteady(text, g_hash_table_contains(own_files, *files))))
			return 0;
		digest = hash_bytes(digest, text, g_bytes_get_size(bytes));
	}
	return digest;
}

static void add_once(GPtrArray *paths, const char *path)
{
	if (!g_ptr_array_find_with_equal_func(paths, path, g_str_equal, NULL))
		arguments_add(paths, path, NULL);
}

/* A quoted name is first looked for beside the file that asks for it. */
static void add_file(struct inputs *inputs, const char *path, bool is_own)
{
	g_autofree char *folder = g_path_get_dirname(path);

	add_once(inputs->files, path);
	if (is_own && g_hash_table_add(inputs->own_files, g_strdup(path)))
		add_once(inputs->folders, folder);
}

/* `# 1 "FILE" 1` enters a file, and a 3 behind it marks a system's header. */
static void add_marked_files(struct inputs *inputs, const struct compilation *work)
{
	static const char MARKER[] = "\n# 1 \"";

	for (const char *at = g_bytes_get_data(work->preprocessed, NULL); (at = strstr(at, MARKER));) {
		at += strlen(MARKER);

		const char *closing = memrchr(at, '"', strcspn(at, "\n"));

		if (!closing || *at == '<' || strncmp(closing, "\" 1", 3) != 0)
			continue;
		g_autofree char *escaped = g_strndup(at, (size_t)(closing - at));
		g_autofree char *path = g_strcompress(escaped);

		add_file(inputs, path,
			 strncmp(closing, "\" 1 3", 5) != 0 || !g_path_is_absolute(path) ||
				 path_below(path, work->settings->root));
	}
}

static void add_search_folders(GPtrArray *folders, const struct command *command)
{
	add_once(folders, ".");
	FOR_EACH (struct argument, argument, command->arguments)
		for (const char *const *option = SEARCH_OPTIONS; *option; option++)
			if (g_str_has_prefix(argument->text, *option))
				add_once(folders, argument->value ?: argument->text + strlen(*option));
	for (const char *const *variable = SEARCH_VARIABLES; *variable; variable++) {
		g_auto(GStrv) paths = g_strsplit(g_getenv(*variable) ?: "", ":", 0);

		for (char **path = paths; *path; path++)
			add_once(folders, *path);
	}
}

static bool is_opaque(const struct compilation *work, const GPtrArray *arguments)
{
	g_autofree char *line = g_strjoinv(" ", (char **)arguments->pdata);
	bool has_markers = g_str_has_prefix(g_bytes_get_data(work->preprocessed, NULL), "# ");

	return !has_markers || command_find(work->toolchain->command, OPAQUE_OPTIONS) ||
	       is_unsteady(line, true) || g_getenv("DEPENDENCIES_OUTPUT") || g_getenv("SUNPRO_DEPENDENCIES");
}

static GBytes *read_dependencies(const char *path)
{
	if (!path)
		return g_bytes_new(NULL, 0);
	return g_str_has_prefix(path, "/dev/") ? NULL : file_read(path);
}

void inputs_remember(const struct compilation *work, const GPtrArray *arguments, const char *dependency_file)
{
	g_autoptr(GBytes) dependencies = read_dependencies(dependency_file);
	g_autoptr(GPtrArray) files = arguments_new(), folders = arguments_new();
	g_autoptr(GHashTable) own_files = text_set_new();
	struct inputs inputs = {files, folders, own_files};

	if (!dependencies || is_opaque(work, arguments))
		return;
	add_file(&inputs, work->source, true);
	add_marked_files(&inputs, work);
	add_search_folders(folders, work->toolchain->command);

	uint64_t digest = hash_inputs((char **)files->pdata, (char **)folders->pdata, own_files);
	g_autofree char *path = inputs_path(work, arguments);

	if (digest)
		file_write_variant(path, g_variant_new("(tt^aay^aay@ay)", work->key, digest, files->pdata,
						       folders->pdata,
						       g_variant_new_from_bytes(G_VARIANT_TYPE_BYTESTRING,
										dependencies, TRUE)));
}

GBytes *inputs_recall(struct compilation *work, const GPtrArray *arguments)
{
	g_autofree char *path = inputs_path(work, arguments);
	g_autoptr(GVariant) record = file_read_variant(path, RECORD_TYPE), dependencies = NULL;
	g_autofree char **files = NULL, **folders = NULL;
	uint64_t key = 0, digest = 0;

	if (!record)
		return NULL;
	g_variant_get(record, "(tt^a&ay^a&ay@ay)", &key, &digest, &files, &folders, &dependencies);
	if (hash_inputs(files, folders, NULL) != digest)
		return NULL;
	work->key = key;
	return g_variant_get_data_as_bytes(dependencies);
}
