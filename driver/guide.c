#include "driver/guide.h"

#include "common/bytes.h"
#include "common/each.h"
#include "common/files.h"
#include "common/process.h"
#include "driver/cache.h"
#include "instrumenter/gates.h"

#include <inttypes.h>

GPtrArray *guide_adjust_command(const struct build_settings *settings, char **words)
{
	GPtrArray *adjusted = arguments_new();

	/* A file that the build keeps from LTO stays so. */
	arguments_add(adjusted, words[0],
		      settings->pgo == PGO_WITH_LTO && settings->tree != TREE_PLAIN ? "-flto=auto" : NULL,
		      NULL);
	for (char **word = words + 1; *word; word++)
		arguments_add(adjusted, *word, NULL);
	/* Counting comes before the step that LTO puts off, so it gains nothing from it. */
	if (settings->tree == TREE_PROFILING)
		arguments_add(adjusted, "-fno-lto", NULL);
	return adjusted;
}

/* gcc knows a static function's counts by the name of its side files, so that must be the same in every tree.
 */
static void add_gcc_options(const struct compilation *work, const char *profile, GPtrArray *arguments)
{
	g_autofree char *folder = g_get_current_dir();

	arguments_add(arguments, "-dumpdir", "", "-dumpbase", NULL);
	g_ptr_array_add(arguments, g_strdup_printf("slicer-%016" PRIx64, hash_text(0, work->record->name)));
	g_ptr_array_add(arguments, g_strconcat("-fprofile-prefix-path=", folder, NULL));
	g_ptr_array_add(arguments,
			g_strconcat(profile ? "-fprofile-use=" : "-fprofile-generate=/", profile, NULL));
	/* Profiles of values are linked lists, which processes cannot share. */
	arguments_add(arguments, "-fno-profile-values", "-fno-vpt", NULL);
	if (profile)
		arguments_add(arguments, "-fprofile-correction", "-fprofile-partial-training",
			      "-Wno-coverage-mismatch", NULL);
	else
		arguments_add(arguments, "-fdata-sections", "-fprofile-update=single", NULL);
}

/* clang's raw profiles must go through the tool of its own release. */
static char *merge_clang_profiles(const struct toolchain *toolchain, const char *profile)
{
	char *merged = cache_path(toolchain->settings->state,
				  toolchain->key ^ toolchain->settings->profile_key, "profdata");
	g_autoptr(GPtrArray) question = toolchain_select(toolchain, 0), merge = arguments_new();
	g_autofree char *tool = NULL;

	if (path_exists(merged))
		return merged;
	arguments_add(question, "-print-prog-name=llvm-profdata", NULL);
	process_run(question, NULL, &tool, NULL);
	arguments_add(merge, g_strchomp(tool), "merge", profile, NULL);
	toolchain_fill_cache(merged, merge, "merge clang's profiles");
	return merged;
}

static void add_clang_options(const struct compilation *work, const char *profile, GPtrArray *arguments)
{
	g_autofree char *merged = profile ? merge_clang_profiles(work->toolchain, profile) : NULL;

	if (merged)
		g_ptr_array_add(arguments, g_strconcat("-fprofile-use=", merged, NULL));
	else
		arguments_add(arguments, "-fprofile-generate", "-mllvm", "-runtime-counter-relocation", NULL);
	arguments_add(arguments, "-mllvm", "-disable-vp", NULL);
}

/* A file with side files or a profile of the build's own is left to itself. Other inlining brings other
 * warnings, which must not stop a build that is clean without the profile. */
void guide_add_options(const struct compilation *work, GPtrArray *arguments)
{
	const struct build_settings *settings = work->settings;
	g_autofree char *profile = settings->tree == TREE_PROFILING
					   ? NULL
					   : g_build_filename(settings->state, GUIDE_PROFILE, NULL);

	if (!work->is_cacheable || (profile && !settings->profile_key))
		return;
	(work->toolchain->is_clang ? add_clang_options : add_gcc_options)(work, profile, arguments);
	arguments_add(arguments, "-w", profile ? NULL : "-g0", NULL);
}

bool guide_make_counting_object(struct compilation *work)
{
	if (!step_compile(work))
		return false;

	g_autoptr(GRegex) counters =
		g_regex_new("^\t\\.section\t\\.bss\\.__gcov\\d+\\.[^,\n]*,\"aw\",[@%]nobits$",
			    G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
	g_autofree char *moved = g_regex_replace_literal(
		counters, g_bytes_get_data(work->assembly, NULL), (gssize)g_bytes_get_size(work->assembly), 0,
		".section " GATES_SECTION ",\"awR\",%nobits", 0, NULL);
	g_autoptr(GString) text = g_string_new(moved);

	/* clang names a default file in every object, and the runtime names ours. */
	g_string_replace(text, "__llvm_profile_filename", "slicer_unused_filename", 0);
	return step_run_assembler(work, text, NULL, work->object);
}

void guide_add_runtime(const struct toolchain *toolchain, const char *name, GPtrArray *arguments)
{
	g_autofree char *quoted = g_strescape(toolchain->settings->channel, NULL);
	g_autofree char *folder = g_strdup_printf("-DSLICER_FOLDER=\"%s\"", quoted);
	g_autofree char *file = g_strdup_printf("-DSLICER_FILE=\"%016" PRIx64 "\"", hash_text(0, name));

	g_ptr_array_add(arguments, toolchain_runtime(toolchain, "profile.c", folder, file));
	arguments_add(arguments, toolchain->is_clang ? "-fprofile-generate" : "-Wl,--wrap=__gcov_exit",
		      toolchain->is_clang ? NULL : "-lgcov", NULL);
}
