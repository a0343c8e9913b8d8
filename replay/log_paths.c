/* The order of rotated files is read from their names, since copying them loses their times. */
#include "replay/log_paths.h"

#include "common/diag.h"
#include "common/each.h"

#include <errno.h>
#include <glob.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* A longer number is a date. */
enum { GENERATION_LIMIT_DIGITS = 3 };

struct rotation {
	size_t stem_bytes; /* the length of the live log's name */
	unsigned age;      /* 0 for the live log */
};

struct expansion {
	GStrvBuilder *paths;
	GHashTable *seen; /* "DEVICE:INODE" of each; "0:0" for standard input */
};

/* Reads "access.log", "access.log.2.gz" and "access.log-20260303". Dates are of one age, and sort by name. */
static struct rotation read_rotation(const char *path)
{
	size_t length = strlen(path) - (g_str_has_suffix(path, ".gz") ? strlen(".gz") : 0), stem = length;

	while (stem > 0 && (g_ascii_isdigit(path[stem - 1]) || path[stem - 1] == '-'))
		stem--;
	if (stem == length || stem == 0)
		return (struct rotation){length, 0};
	if (path[stem - 1] != '.')
		return (struct rotation){stem, G_MAXUINT};
	if (length - stem > GENERATION_LIMIT_DIGITS)
		return (struct rotation){stem - 1, G_MAXUINT};
	return (struct rotation){stem - 1, 1 + strtoul(path + stem, NULL, 10)};
}

static int compare_oldest_first(const void *left, const void *right)
{
	const char *a = *(char *const *)left, *b = *(char *const *)right;
	struct rotation first = read_rotation(a), second = read_rotation(b);
	int by_stem = memcmp(a, b, MIN(first.stem_bytes, second.stem_bytes))
			      ?: COMPARE(first.stem_bytes, second.stem_bytes);

	return by_stem ?: COMPARE(second.age, first.age) ?: strcmp(a, b);
}

/* Opening is no test, since it would use up a named pipe. */
static bool add_file(struct expansion *expansion, const char *path, GError **error)
{
	bool is_input = g_str_equal(path, "-");
	struct stat status = {0};

	if (!is_input && (stat(path, &status) != 0 || access(path, R_OK) != 0)) {
		g_set_error(error, SLICER_ERROR, 0, "cannot read '%s': %s", path, g_strerror(errno));
		return false;
	}
	if (g_hash_table_add(expansion->seen,
			     g_strdup_printf("%ju:%ju", (uintmax_t)status.st_dev, (uintmax_t)status.st_ino)))
		g_strv_builder_add(expansion->paths, path);
	return true;
}

static bool add_matches(struct expansion *expansion, const char *pattern, GError **error)
{
	glob_t matches = {0};
	size_t files = 0;
	bool added = true;

	if (glob(pattern, GLOB_BRACE | GLOB_TILDE | GLOB_MARK | GLOB_NOSORT, NULL, &matches) == 0)
		qsort(matches.gl_pathv, matches.gl_pathc, sizeof *matches.gl_pathv, compare_oldest_first);
	for (size_t i = 0; i < matches.gl_pathc && added; i++) {
		if (!g_str_has_suffix(matches.gl_pathv[i], "/")) {
			added = add_file(expansion, matches.gl_pathv[i], error);
			files++;
		}
	}
	globfree(&matches);
	if (files == 0)
		g_set_error(error, SLICER_ERROR, 0, "no file matches '%s'", pattern);
	return added && files > 0;
}

char **log_paths_expand(char *const *patterns, GError **error)
{
	g_autoptr(GStrvBuilder) paths = g_strv_builder_new();
	g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	struct expansion expansion = {paths, seen};

	for (; *patterns; patterns++) {
		bool is_glob = strpbrk(*patterns, "*?[{~") && access(*patterns, F_OK) != 0;

		if (!(is_glob ? add_matches : add_file)(&expansion, *patterns, error))
			return NULL;
	}
	return g_strv_builder_end(paths);
}
