#include "driver/stand_in.h"

#include "common/bytes.h"
#include "common/diag.h"
#include "common/each.h"
#include "common/files.h"
#include "common/process.h"
#include "driver/compile.h"
#include "driver/guide.h"
#include "driver/link.h"
#include "driver/lto.h"
#include "driver/rehearsal.h"

#include <errno.h>
#include <unistd.h>

#define PASSING_OBJECT ".slicer-o"

/* Where a source that is compiled and linked by one command has its object. The compiler names side files
 * after that, so with those it lies beside the program: prog-main.slicer-o gives prog-main.dwo. */
static char *place_passing_object(const struct command *command, const char *base)
{
	g_autofree char *object = path_with_extension(base, PASSING_OBJECT);
	g_autofree char *path = g_strconcat(command->output ? command->output : "a", "-", object, NULL);

	/* Two sources may have one name. */
	if (!path_exists(path) &&
	    command_find(command, "-gsplit-dwarf* --coverage -ftest-coverage -fprofile-arcs -fstack-usage"))
		return g_steal_pointer(&path);
	return scratch_path(".o");
}

static int link_and_tidy(const struct toolchain *toolchain)
{
	int status = link_run(toolchain);

	FOR_EACH (struct argument, argument, toolchain->command->arguments)
		if (g_str_has_suffix(argument->text, PASSING_OBJECT))
			path_remove(argument->text);
	return status;
}

/* Compiles each C source on its own. A link's sources are replaced by their objects, and any other's by
 * nothing. Returns the worst exit status. */
static int compile_sources(const struct toolchain *toolchain, GArray *rest)
{
	const struct command *command = toolchain->command;
	int worst = 0;

	FOR_EACH (struct argument, argument, command->arguments) {
		if (argument->role != ROLE_C_SOURCE) {
			g_array_append_val(rest, *argument);
			continue;
		}
		g_autofree char *base = g_path_get_basename(argument->text);
		g_autofree char *default_object = path_with_extension(base, ".o");
		const char *output = command->output ? command->output : default_object;
		g_autofree char *object = command->action == ACTION_LINK ? place_passing_object(command, base)
									 : g_strdup(output);
		g_autofree char *name = build_settings_name(toolchain->settings, output);

		if (command->action == ACTION_LINK) {
			/* Such an object has no lasting path, so it is named as an archive's member would be.
			 */
			g_autofree char *program = g_steal_pointer(&name);
			g_autofree char *source = build_settings_name(toolchain->settings, argument->text);
			struct argument replacement[] = {{ROLE_STAGE, "-x", "none", NULL},
							 {ROLE_INPUT, text_intern(object), NULL, "none"},
							 {ROLE_STAGE, "-x", argument->language, NULL}};

			name = g_strdup_printf("%s(%s)", program, source);
			if (g_str_equal(argument->language, "none"))
				g_array_append_val(rest, replacement[1]);
			else
				g_array_append_vals(rest, replacement, G_N_ELEMENTS(replacement));
		}

		int status = compile_run(toolchain,
					 &(struct compile_request){argument->text, object, name, output});

		worst = MAX(worst, status);
	}
	return worst;
}

static bool has_role(const struct command *command, enum role role)
{
	FOR_EACH (struct argument, argument, command->arguments)
		if (argument->role == role)
			return true;
	return false;
}

static int stand_in(struct toolchain toolchain)
{
	const struct command *command = toolchain.command;
	g_autoptr(GArray) rest_arguments = g_array_new(FALSE, FALSE, sizeof(struct argument));
	int status = compile_sources(&toolchain, rest_arguments);
	struct command rest = {command->compiler, rest_arguments, command->action, command->output};

	toolchain.command = &rest;
	if (status != 0 || !(command->action == ACTION_LINK || has_role(&rest, ROLE_INPUT)))
		return status;
	if (command->action == ACTION_LINK)
		return link_and_tidy(&toolchain);

	g_autoptr(GPtrArray) arguments = toolchain_select(&toolchain, ROLES_ALL);

	return toolchain_run(arguments, NULL);
}

static int rehearse(const struct toolchain *toolchain)
{
	g_autofree char *object = scratch_path(".o");

	FOR_EACH (struct argument, argument, toolchain->command->arguments)
		if (argument->role == ROLE_C_SOURCE)
			compile_rehearse(toolchain,
					 &(struct compile_request){argument->text, object, rehearsal_object(),
								   toolchain->command->output});
	return 0;
}

int stand_in_main(const char *folder, char **words)
{
	OWNED(command) command = command_parse(words);

	bool is_partition =
		command->action == ACTION_COMPILE && command->output && command_find(command, "-xlto");
	bool is_step = command->action == ACTION_LINK ||
		       (command->action == ACTION_COMPILE && has_role(command, ROLE_C_SOURCE));

	/* Within a link, gcc also starts itself for steps that are no business of Slicer's. */
	if (lto_linked_file() ? is_partition : is_step) {
		struct build_settings settings = build_settings_load(folder);
		g_autoptr(GPtrArray) adjusted_words = guide_adjust_command(&settings, words);
		OWNED(command) adjusted = command_parse((char **)adjusted_words->pdata);
		struct toolchain toolchain = toolchain_identify(&settings, is_partition ? command : adjusted);

		if (rehearsal_object())
			return rehearse(&toolchain);
		return is_partition ? lto_run_gcc_partition(&toolchain) : stand_in(toolchain);
	}
	/* The real compiler would write to the base tree. */
	if (rehearsal_object())
		return 0;
	execv(words[0], words);
	die("cannot run '%s': %s", words[0], g_strerror(errno));
}
