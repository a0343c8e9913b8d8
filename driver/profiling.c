#include "driver/profiling.h"

#include "common/diag.h"
#include "common/each.h"
#include "common/files.h"
#include "driver/build.h"
#include "driver/guide.h"
#include "runtime/profile.h"

#include <errno.h>
#include <sys/stat.h>

/* In a .gcda file this tag is followed by a length, the number of runs and the highest count. */
#define SUMMARY_TAG 0xa1000000U
enum { SUMMARY_MOST_WORD = 3, SUMMARY_WITHIN_WORDS = 5 };

/* Workers of any user must be able to write there. The inner name is a secret, so no one else can. */
char *profiling_choose_folder(void)
{
	g_autofree char *outer = g_uuid_string_random(), *inner = g_uuid_string_random();

	return g_strdup_printf("%s/slicer-%s/%s", g_get_tmp_dir(), outer, inner);
}

static char *outer_folder;

static void remove_folder(void)
{
	path_remove(outer_folder);
}

static void make_folder(const char *folder)
{
	outer_folder = g_path_get_dirname(folder);
	remove_folder();
	if (mkdir(outer_folder, S_IRWXU) != 0 || atexit(remove_folder) != 0 || mkdir(folder, 0) != 0 ||
	    chmod(folder, ACCESSPERMS) != 0 || chmod(outer_folder, S_IRWXU | S_IXGRP | S_IXOTH) != 0)
		die("cannot make the folder '%s': %s", outer_folder, g_strerror(errno));
}

struct harvest {
	GHashTable *files; /* a .gcda file's name -> a GArray of its 32-bit words */
	uint64_t most;
};

/* An object that is in several linked files gets the sum of their counts. */
static void add_counts(struct harvest *harvest, const char *path, GBytes *counters)
{
	g_autoptr(GBytes) template = file_read(path);
	size_t word_count = template ? g_bytes_get_size(template) / sizeof(uint32_t) : 0;
	const uint32_t *marked = template ? g_bytes_get_data(template, NULL) : NULL;
	const uint64_t *counts = g_bytes_get_data(counters, NULL);
	GArray *sum = g_hash_table_lookup(harvest->files, strrchr(path, '/'));
	bool is_first = !sum;

	if (is_first)
		g_hash_table_insert(harvest->files, g_strdup(strrchr(path, '/')),
				    sum = g_array_append_vals(g_array_new(FALSE, FALSE, sizeof(uint32_t)),
							      marked, word_count));
	for (size_t i = 0; i + 1 < word_count && sum->len == word_count; i++) {
		if (marked[i + 1] != COUNTER_MARK || marked[i] >= g_bytes_get_size(counters) / sizeof *counts)
			continue;

		uint32_t *halves = &g_array_index(sum, uint32_t, i);
		uint64_t count = counts[marked[i++]] + (is_first ? 0 : (uint64_t)halves[1] << 32 | halves[0]);

		halves[0] = (uint32_t)count;
		halves[1] = (uint32_t)(count >> 32);
		harvest->most = MAX(harvest->most, count);
	}
}

static void write_counts(const struct harvest *harvest, const char *destination)
{
	GHashTableIter iterator;
	const char *name = NULL;
	GArray *words = NULL;

	g_hash_table_iter_init(&iterator, harvest->files);
	while (g_hash_table_iter_next(&iterator, (void **)&name, (void **)&words)) {
		g_autofree char *path = g_build_filename(destination, name, NULL);

		for (guint i = 0; i < SUMMARY_WITHIN_WORDS && i + SUMMARY_MOST_WORD < words->len; i++)
			if (g_array_index(words, uint32_t, i) == SUMMARY_TAG)
				g_array_index(words, uint32_t, i + SUMMARY_MOST_WORD) =
					(uint32_t)MIN(harvest->most, UINT32_MAX);
		file_write(path, words->data, words->len * sizeof(uint32_t));
	}
}

static void harvest_folder(const char *folder, const char *destination)
{
	g_autoptr(GPtrArray) paths = folder_list(folder);
	g_autoptr(GHashTable) files =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_array_unref);
	struct harvest harvest = {files, 0};

	FOR_EACH_POINTER (char, path, paths) {
		g_autoptr(GBytes) bytes = g_file_test(path, G_FILE_TEST_IS_SYMLINK) ? NULL : file_read(path);
		g_autofree char *copy = g_build_filename(destination, strrchr(path, '/'), NULL);
		g_autofree char *templates_folder = path_with_extension(path, "");
		g_autoptr(GPtrArray) templates = bytes && g_str_has_suffix(path, COUNTERS_SUFFIX)
							 ? folder_list(templates_folder)
							 : g_ptr_array_new();

		if (bytes && g_str_has_suffix(path, ".profraw"))
			file_write_bytes(copy, bytes);
		FOR_EACH_POINTER (char, template, templates)
			add_counts(&harvest, template, bytes);
	}
	write_counts(&harvest, destination);
}

static void serve(const struct project *project, const struct workload *workload, const char *log_name)
{
	OWNED(session) session = session_start(
		project, workload, (struct job_options){.tree = TREE_PROFILING, .log_name = log_name});
	g_autoptr(GError) error = NULL;

	if (!session_await_server(session, NULL, NULL, &error) ||
	    !session_serve(session, &(struct http_counts){0}, &error))
		die("nothing was stored, since %s", error->message);
}

void profiling_run(const struct project *project, const struct workload *workload, const char *log_name)
{
	if (!build_is_ready(project, TREE_PROFILING))
		die("there is no profiling build here; run 'slicer instrument SRC --pgo' first");
	if (profiling_key(project))
		return;

	g_autofree char *folder = build_channel(project, TREE_PROFILING);
	g_autofree char *profile = project_path(project, GUIDE_PROFILE, NULL),
			*partial = g_strconcat(profile, ".partial", NULL);

	make_folder(folder);
	serve(project, workload, log_name);
	path_remove(partial);
	harvest_folder(folder, partial);
	remove_folder();
	if (!path_exists(partial))
		die("the workload ran no program of the profiling tree, so nothing was stored; name the "
		    "program from the root of the tree, as in ./server");
	path_rename(partial, profile);
}

uint64_t profiling_key(const struct project *project)
{
	g_autofree char *profile = project_path(project, GUIDE_PROFILE, NULL);

	return project->pgo && path_exists(profile) ? file_hash_version(0, profile) : 0;
}
