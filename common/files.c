#include "common/files.h"

#include "common/bytes.h"
#include "common/diag.h"
#include "common/each.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

GBytes *file_read(const char *path)
{
	char *data = NULL;
	size_t size_bytes = 0;

	return g_file_get_contents(path, &data, &size_bytes, NULL) ? g_bytes_new_take(data, size_bytes)
								   : NULL;
}

bool file_try_write(const char *path, const void *data, size_t size_bytes, GError **error)
{
	return g_file_set_contents_full(path, data ? data : "", (gssize)size_bytes,
					G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_ONLY_EXISTING,
					0666, error);
}

void file_write(const char *path, const void *data, size_t size_bytes)
{
	g_autofree char *folder = g_path_get_dirname(path);
	g_autoptr(GError) error = NULL;

	folder_make(folder);
	if (!file_try_write(path, data, size_bytes, &error))
		die("cannot write '%s': %s", path, error->message);
}

void file_write_text(const char *path, const char *text)
{
	file_write(path, text, strlen(text));
}

void file_write_bytes(const char *path, GBytes *bytes)
{
	file_write(path, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
}

GVariant *file_read_variant(const char *path, const char *type)
{
	g_autoptr(GBytes) bytes = file_read(path);

	return bytes ? g_variant_ref_sink(g_variant_new_from_bytes(G_VARIANT_TYPE(type), bytes, TRUE)) : NULL;
}

void file_write_variant(const char *path, GVariant *value)
{
	g_autoptr(GVariant) owned = g_variant_ref_sink(value);

	file_write(path, g_variant_get_data(owned), g_variant_get_size(owned));
}

uint64_t file_hash_version(uint64_t seed, const char *path)
{
	struct stat status = {0};

	stat(path, &status);
	return hash_bytes(hash_bytes(seed, &status.st_mtim, sizeof status.st_mtim), &status.st_size,
			  sizeof status.st_size);
}

void folder_make(const char *path)
{
	if (g_mkdir_with_parents(path, 0777) != 0)
		die("cannot make the folder '%s': %s", path, g_strerror(errno));
}

static int compare_paths(const void *a, const void *b)
{
	return strcmp(*(char *const *)a, *(char *const *)b);
}

GPtrArray *folder_list(const char *path)
{
	GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
	g_autoptr(GError) error = NULL;
	g_autoptr(GDir) folder = g_dir_open(path, 0, &error);

	if (!folder && !g_error_matches(error, G_FILE_ERROR, G_FILE_ERROR_NOENT))
		die("%s", error->message);
	for (const char *name = NULL; folder && (name = g_dir_read_name(folder));)
		g_ptr_array_add(paths, g_build_filename(path, name, NULL));
	g_ptr_array_sort(paths, compare_paths);
	return paths;
}

void path_remove(const char *path)
{
	struct stat status;

	if (lstat(path, &status) != 0)
		return;
	if (S_ISDIR(status.st_mode)) {
		/* Builds leave read-only folders behind. */
		chmod(path, S_IRWXU);
		g_autoptr(GPtrArray) entries = folder_list(path);

		FOR_EACH_POINTER (char, entry, entries)
			path_remove(entry);
	}
	if (remove(path) != 0 && errno != ENOENT)
		die("cannot remove '%s': %s", path, g_strerror(errno));
}

void path_rename(const char *from, const char *to)
{
	if (rename(from, to) != 0)
		die("cannot move '%s' to '%s': %s", from, to, g_strerror(errno));
}

bool path_exists(const char *path)
{
	return access(path, F_OK) == 0;
}

const char *path_name(const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash ? slash + 1 : path;
}

const char *path_below(const char *path, const char *folder)
{
	size_t length = strcmp(folder, "/") == 0 ? 0 : strlen(folder);

	if (strncmp(path, folder, length) != 0 || (path[length] != '/' && path[length] != '\0'))
		return NULL;
	return path + length + (path[length] == '/');
}

char *path_with_extension(const char *path, const char *extension)
{
	const char *dot = strrchr(path, '.');
	size_t length = dot && !strchr(dot, '/') ? (size_t)(dot - path) : strlen(path);

	return g_strdup_printf("%.*s%s", (int)length, path, extension);
}

char *path_resolve(const char *path)
{
	g_autofree char *folder = g_path_get_dirname(path);
	g_autofree char *name = g_path_get_basename(path);
	g_autofree char *real_folder = realpath(folder, NULL);

	return real_folder ? g_canonicalize_filename(name, real_folder) : g_canonicalize_filename(path, NULL);
}

static char *scratch;

static void scratch_remove(void)
{
	path_remove(scratch);
}

static const char *scratch_folder(void)
{
	if (g_once_init_enter(&scratch)) {
		g_autoptr(GError) error = NULL;
		g_autofree char *made = g_dir_make_tmp("slicer-XXXXXX", &error);

		if (!made)
			die("cannot make a temporary folder: %s", error->message);
		g_once_init_leave(&scratch, path_resolve(made));
		atexit(scratch_remove);
	}
	return scratch;
}

char *scratch_path(const char *suffix)
{
	static int count;

	return g_strdup_printf("%s/%d%s", scratch_folder(), g_atomic_int_add(&count, 1), suffix);
}
