#include "cli/cli.h"

#include "common/diag.h"
#include "common/each.h"
#include "common/files.h"
#include "driver/build.h"
#include "driver/split.h"

enum { LISTED_FUNCTIONS = 20 };

/* A C file's folder is its path without ".c". One that is compiled again gets a number. */
static char *choose_folder(const struct split_record *record, GHashTable *taken)
{
	g_autofree char *stem = path_with_extension(record->source, "");
	char *name = g_strdup(g_path_skip_root(stem) ? g_path_skip_root(stem) : stem);

	for (int number = 2; g_hash_table_contains(taken, name); number++) {
		g_free(name);
		name = g_strdup_printf("%s-%d", stem, number);
	}
	g_hash_table_add(taken, name);
	return name;
}

static json_t *list_texts(char **texts)
{
	json_t *list = json_array();

	for (; *texts; texts++)
		json_array_append_new(list, json_text(*texts));
	return list;
}

static void add_commands(json_t *commands, const struct split_record *record, const char *source,
			 const char *folder)
{
	g_autofree char *directory = g_canonicalize_filename(record->directory, source);
	g_autoptr(GPtrArray) paths = folder_list(record->files);

	FOR_EACH_POINTER (char, path, paths) {
		g_autofree char *file = g_build_filename(folder, strrchr(path, '/'), NULL);
		json_t *arguments = g_str_has_suffix(path, ".c") ? list_texts(record->arguments) : NULL;

		if (!arguments)
			continue;
		json_array_append_new(arguments, json_string("-c"));
		json_array_append_new(arguments, json_text(file));
		json_array_append_new(commands, json_pack("{so so so}", "directory", json_text(directory),
							  "file", json_text(file), "arguments", arguments));
	}
}

/* "a.c" and "a/b.c" give the folders a and a/b, so a folder may exist before its own files arrive. */
static void move_into(const char *from, const char *to)
{
	g_autoptr(GPtrArray) paths = folder_list(from);

	folder_make(to);
	FOR_EACH_POINTER (char, path, paths) {
		g_autofree char *target = g_build_filename(to, strrchr(path, '/'), NULL);

		if (g_file_test(path, G_FILE_TEST_IS_DIR))
			move_into(path, target);
		else
			path_rename(path, target);
	}
}

/* Gathers the folders and their compile_commands.json, and puts the whole in place in one step. */
static json_t *deliver(const struct project *project, const GArray *records, const char *output)
{
	g_autofree char *staged = project_path(project, "output", NULL);
	g_autofree char *commands_path = g_build_filename(staged, "compile_commands.json", NULL);
	g_autoptr(GHashTable) taken = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	json_auto_t *commands = json_array();
	json_t *files = json_array();

	FOR_EACH (struct split_record, record, records) {
		const char *name = choose_folder(record, taken);
		g_autofree char *folder = g_build_filename(output, name, NULL);
		g_autofree char *staged_folder = g_build_filename(staged, name, NULL);

		add_commands(commands, record, project->source, folder);
		move_into(record->files, staged_folder);
		json_array_append_new(
			files, json_pack("{so so si ss so}", "source", json_text(record->source), "folder",
					 json_text(name), "functions", record->function_count, "text",
					 record->is_preprocessed ? "preprocessed" : "as written", "together",
					 list_texts(record->together)));
	}

	g_autofree char *mark = g_build_filename(staged, SPLIT_OUTPUT_MARK, NULL);

	file_write_json(commands_path, commands);
	file_write_text(mark, "");
	path_rename(staged, output);
	return files;
}

static void describe(const GArray *records, const char *output, GString *summary)
{
	unsigned function_count = 0, preprocessed_count = 0, together_count = 0;
	g_autoptr(GString) together = g_string_new(NULL);

	FOR_EACH (struct split_record, record, records) {
		function_count += record->function_count;
		preprocessed_count += record->is_preprocessed;
		for (char **line = record->together; *line; line++)
			if (together_count++ < LISTED_FUNCTIONS)
				g_string_append_printf(together, "  %s: %s\n", record->source, *line);
	}
	g_string_printf(summary,
			"Split %u C files into %u functions under %s; %u of the files needed their "
			"preprocessed text.\n",
			records->len, function_count, output, preprocessed_count);
	if (together_count)
		g_string_append_printf(
			summary, "%u functions stay together with their file's data%s:\n%s", together_count,
			together_count > LISTED_FUNCTIONS ? " (--json lists them all)" : "", together->str);
	g_string_append(summary, "Next: compile them with the build's own flags, which compile_commands.json "
				 "has for each file.\n");
}

int cmd_split(char **arguments)
{
	const char *source = cli_source(arguments), *output = settings.output;

	if (!output)
		die_usage("say where the files go, with -o DIR");

	g_autofree char *absolute = g_canonicalize_filename(output, NULL);
	g_autoptr(GPtrArray) present = folder_list(absolute);

	if (present->len)
		die("'%s' is not empty; remove it, or name another folder", output);

	g_autofree char *beside = g_path_get_dirname(absolute);
	OWNED(project) project = project_create_temporary(beside, source, settings.build_command);
	struct build_summary built =
		build_run(project, TREE_PLAIN, &(struct build_options){.split = SPLIT_AND_KEEP});
	g_autoptr(GArray) records = split_records_load(project->state);
	g_autoptr(GString) summary = g_string_new(NULL);
	json_t *files = deliver(project, records, absolute);

	describe(records, output, summary);
	cli_report(json_pack("{so so so}", "output", json_text(absolute), "files", files, "unchanged",
			     cli_report_problems(built.problems)),
		   summary);
	return EXIT_SUCCESS;
}
