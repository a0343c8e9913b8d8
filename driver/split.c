#include "driver/split.h"

#include "common/bytes.h"
#include "common/each.h"
#include "common/files.h"
#include "common/process.h"
#include "splitter/source_split.h"

#include <inttypes.h>

#define RECORD_TYPE "(ayayayaybuaayaay)"
#define RECORD_FORMAT "(^&ay^&ay^&ay^&aybu^aay^aay)"

static GBytes *run_compiler(void *work, const char *options, const char *language, const char *path)
{
	GPtrArray *arguments = step_options(work, ROLE_OPTION | ROLE_TARGET);
	g_auto(GStrv) words = g_strsplit(options, " ", 0);

	for (char **word = words + 1; *word; word++)
		arguments_add(arguments, *word, NULL);
	return step_capture(work, arguments, words[0], language, path);
}

static struct source_request request_new(struct compilation *work, const char *folder,
					 bool (*accept)(void *, const GPtrArray *))
{
	return (struct source_request){.source = work->source,
				       .object = work->record->name,
				       .folder = folder,
				       .preprocessed = work->preprocessed,
				       .compiler = {run_compiler, work},
				       .accept = accept};
}

static bool split(struct compilation *work, struct source_request *request)
{
	g_autoptr(GError) error = NULL;
	bool is_split = source_split(request, &error);

	if (error) {
		g_clear_error(&work->error);
		work->error = g_steal_pointer(&error);
	}
	return is_split;
}

/* The parts are joined with `ld -r`, so that an archive's member is still linked whole or not at all. */
static bool build_parts(void *data, const GPtrArray *paths)
{
	struct compilation *work = data;
	g_autoptr(GPtrArray) join = toolchain_select(work->toolchain, ROLE_TARGET);
	g_autofree char *folder = g_path_get_dirname(paths->pdata[0]);
	/* The folder is temporary, and its name must not reach the debugging information. */
	g_autofree char *hide_folder = g_strconcat("-ffile-prefix-map=", folder, "/=", NULL);

	g_autofree char *last = NULL;

	g_ptr_array_set_size(work->record->units, 0);
	arguments_add(join, "-nostdlib", NULL);

	FOR_EACH_POINTER (char, path, paths) {
		GPtrArray *arguments = step_code_options(work, ROLE_OPTION | ROLE_TARGET);
		g_autofree char *part = g_path_get_basename(path);
		g_autofree char *object = scratch_path(".o");

		arguments_add(arguments, "-w", "-fno-lto", hide_folder, NULL);

		g_autoptr(GBytes) assembly = step_capture(work, arguments, "-S", "c", path);

		if (!assembly || !step_assemble(work, assembly, part, object))
			return false;
		if (last)
			arguments_add(join, last, NULL);
		g_free(last);
		last = g_steal_pointer(&object);
	}
	return step_run(work, g_steal_pointer(&join), "-r", "none", last, work->object);
}

bool split_make_object(struct compilation *work)
{
	g_autofree char *folder = scratch_path("");
	struct source_request request = request_new(work, folder, build_parts);
	/* The original source gives the diagnostics, and says whether the file compiles at all. */
	bool is_split = step_compile(work) && split(work, &request);

	g_clear_pointer(&request.together, g_ptr_array_unref);
	return is_split;
}

static bool check_parts(void *work, const GPtrArray *paths)
{
	GPtrArray *arguments = step_options(work, ROLES_COMPILE);

	for (guint i = 1; i < paths->len; i++)
		arguments_add(arguments, paths->pdata[i], NULL);
	return step_run(work, arguments, "-fsyntax-only", "c", paths->pdata[0], NULL);
}

void split_keep_sources(struct compilation *work)
{
	const struct build_settings *settings = work->settings;
	g_autofree char *path = g_strdup_printf("%s/split/%016" PRIx64, settings->state, work->record->id);
	g_autofree char *folder = g_strconcat(path, ".files", NULL);
	g_autofree char *source = build_settings_name(settings, work->source);
	g_autofree char *here = build_settings_name(settings, ".");
	g_autoptr(GPtrArray) arguments = command_select(work->toolchain->command, ROLES_COMPILE);
	struct source_request request = request_new(work, folder, check_parts);

	if (!split(work, &request))
		object_record_blame(work->record, work->source, work->error);
	g_ptr_array_add(request.together, NULL);
	file_write_variant(path,
			   g_variant_new(RECORD_FORMAT, source, work->record->name, here,
					 work->record->problem, request.is_preprocessed,
					 request.function_count, arguments->pdata, request.together->pdata));
	g_ptr_array_unref(request.together);
}

static void record_clear(void *element)
{
	struct split_record *record = element;

	g_strfreev(record->arguments);
	g_strfreev(record->together);
}

static int compare_records(const void *left, const void *right)
{
	const struct split_record *a = left, *b = right;

	return a->source != b->source ? strcmp(a->source, b->source) : strcmp(a->object, b->object);
}

GArray *split_records_load(const char *state)
{
	GArray *records = g_array_new(FALSE, FALSE, sizeof(struct split_record));
	g_autofree char *folder = g_build_filename(state, "split", NULL);
	g_autoptr(GPtrArray) paths = folder_list(folder);

	g_array_set_clear_func(records, record_clear);
	FOR_EACH_POINTER (char, path, paths) {
		g_autoptr(GVariant) value = file_read_variant(path, RECORD_TYPE);
		g_autofree char *files = g_strconcat(path, ".files", NULL);
		struct split_record record = {.files = text_intern(files)};
		const char **texts[] = {&record.source, &record.object, &record.directory, &record.problem};
		gboolean is_preprocessed = FALSE;

		if (!value)
			continue;
		g_variant_get(value, RECORD_FORMAT, texts[0], texts[1], texts[2], texts[3], &is_preprocessed,
			      &record.function_count, &record.arguments, &record.together);
		for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
			*texts[i] = text_intern(*texts[i]);
		record.is_preprocessed = is_preprocessed;
		g_array_append_val(records, record);
	}
	g_array_sort(records, compare_records);
	return records;
}
