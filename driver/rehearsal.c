/* Each compile is a shell script among the base tree's records. Those still to be run are linked into the new
 * tree's, where the build removes the ones that it gets to first. */
#include "driver/rehearsal.h"

#include "common/bytes.h"
#include "common/each.h"
#include "common/files.h"
#include "common/process.h"
#include "driver/lto.h"

#include <unistd.h>

#define OBJECT_VARIABLE "SLICER_REHEARSED_OBJECT"

/* A build may set these to lead the compiler to its tools and headers. */
static const char *const VARIABLES[] = {
	"PATH", "COMPILER_PATH", "GCC_EXEC_PREFIX", "LD_LIBRARY_PATH", "CPATH", "C_INCLUDE_PATH", NULL};

static char *script_path(const char *state, enum tree tree, const char *name)
{
	return record_path(state, tree, "compiles", hash_text(0, name));
}

static void append_quoted(GString *script, const char *before, const char *word)
{
	g_autofree char *quoted = g_shell_quote(word);

	g_string_append(g_string_append(script, before), quoted);
}

static void append_variable(GString *script, const char *name, const char *value)
{
	g_string_append_printf(script, " && %s %s", value ? "export" : "unset", name);
	if (value)
		append_quoted(script, "=", value);
}

void rehearsal_note(const struct compilation *work)
{
	const struct command *command = work->toolchain->command;
	g_autoptr(GPtrArray) words = command_select(command, ROLES_COMPILE | ROLE_DEPENDENCY);
	g_autofree char *folder = g_get_current_dir();
	g_autofree char *path = script_path(work->settings->state, work->settings->tree, work->record->name);
	g_autoptr(GString) script = g_string_new(NULL);

	if (!work->is_cacheable || lto_is_on(command))
		return;
	arguments_add(words, "-c", "-o", work->target, "-x", "c", work->source, NULL);
	append_quoted(script, "cd ", folder);
	append_variable(script, OBJECT_VARIABLE, work->record->name);
	for (const char *const *name = VARIABLES; *name; name++)
		append_variable(script, *name, g_getenv(*name));
	g_string_append(script, " && exec");
	FOR_EACH_POINTER (char, word, words)
		append_quoted(script, " ", word);
	file_write(path, script->str, script->len);
}

/* Returns how many. An optimized object that is not cut is the base tree's, which the cache has. */
static unsigned queue_scripts(const struct project *project, enum tree tree)
{
	g_autofree char *from = record_folder(project->state, base_tree(project->pgo), "compiles");
	g_autofree char *to = record_folder(project->state, tree, "compiles");
	g_autoptr(GPtrArray) scripts = folder_list(from);
	unsigned count = 0;

	folder_make(to);
	FOR_EACH_POINTER (char, script, scripts) {
		g_autofree char *queued = g_build_filename(to, path_name(script), NULL);

		if (tree == TREE_TRACED ||
		    cut_plan_exists(project->state, g_ascii_strtoull(path_name(script), NULL, 16)))
			count += link(script, queued) == 0;
	}
	return count;
}

struct job *rehearsal_start(const struct project *project, const struct build_settings *settings,
			    const char *hook_folder)
{
	if (!build_settings_follow(settings) || settings->split || settings->keeps_sources ||
	    !queue_scripts(project, settings->tree))
		return NULL;

	g_autofree char *queue = record_folder(settings->state, settings->tree, "compiles");
	g_autoptr(GString) command = g_string_new(NULL);

	append_quoted(command, "cd ", queue);
	g_string_append_printf(command, " && ls | nice -n 19 xargs -n 1 -P %u sh", g_get_num_processors());
	return job_start_shell(project,
			       &(struct job_options){.tree = base_tree(project->pgo),
						     .hook_folder = hook_folder,
						     .log_name = "rehearsal"},
			       command->str);
}

void rehearsal_drop(const struct compilation *work)
{
	g_autofree char *path = script_path(work->settings->state, work->settings->tree, work->record->name);

	path_remove(path);
}

const char *rehearsal_object(void)
{
	return g_getenv(OBJECT_VARIABLE);
}
