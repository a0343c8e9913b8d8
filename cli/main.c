/* The command table, and the options that every command takes. */
#include "cli/cli.h"

#include "common/diag.h"
#include "common/each.h"

#include <errno.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>

#define VERSION "0.1.0"

static const struct command {
	const char *name, *arguments, *summary;
	int (*run)(void);
} commands[] = {
	{"instrument", "SRC", "Build a plain and a traced copy of a source tree", cmd_instrument},
	{"replay", "LOG...", "Train the traced server on the requests of access logs", cmd_replay},
	{"record", "-- PROGRAM [ARG]...", "Train the traced program on any command", cmd_record},
	{"mine", "", "Compute the layout and predict its gain, without linking", cmd_mine},
	{"build", "", "Build the optimized program, mining first if needed", cmd_build},
	{"split", "SRC -o DIR", "Write a source tree out as one C file for each function", cmd_split},
};

struct cli_options cli = {.layout = DEFAULT_LAYOUT};

static const struct command *command;
static int argument_count;
static char **argument_list;

char **cli_parse(const GOptionEntry *entries, const GOptionEntry *more)
{
	static const GOptionEntry common[] = {
		{"layout", 0, 0, G_OPTION_ARG_FILENAME, &cli.layout, "The layout database (layout.db)",
		 "FILE"},
		{"json", 0, 0, G_OPTION_ARG_NONE, &cli.json, "Print the result as JSON", NULL},
		G_OPTION_ENTRY_NULL,
	};
	const GOptionEntry *tables[] = {entries, more, common};
	g_autoptr(GOptionContext) context = g_option_context_new(command->arguments);
	g_autofree char *name = g_strconcat("slicer ", command->name, NULL);
	g_autoptr(GError) error = NULL;

	g_set_prgname(name);
	g_option_context_set_summary(context, command->summary);
	for (size_t i = 0; i < G_N_ELEMENTS(tables); i++)
		if (tables[i])
			g_option_context_add_main_entries(context, tables[i], NULL);
	if (!g_option_context_parse(context, &argument_count, &argument_list, &error))
		die_usage("%s; see '%s --help'", error->message, name);
	/* GLib leaves the separator in when an option follows it. */
	return argument_list + (g_strcmp0(argument_list[1], "--") == 0 ? 2 : 1);
}

void cli_expect_arguments(char **arguments, unsigned fewest, unsigned most)
{
	unsigned count = g_strv_length(arguments);

	if (count < fewest)
		die_usage("usage: slicer %s [OPTION]... %s", command->name, command->arguments);
	if (count > most)
		die_usage("unexpected argument '%s'; see 'slicer %s --help'", arguments[most], command->name);
}

json_t *cli_json_text(const char *text)
{
	g_autofree char *valid = g_utf8_make_valid(text, -1);

	return json_string(valid);
}

json_t *cli_report_problems(GPtrArray *problems)
{
	json_t *list = json_array();

	FOR_EACH_POINTER (char, problem, problems) {
		warn("built unchanged: %s", problem);
		json_array_append_new(list, cli_json_text(problem));
	}
	g_ptr_array_unref(problems);
	return list;
}

void cli_report(json_t *result, const GString *summary)
{
	progress_clear();
	if (cli.json) {
		json_dumpf(result, stdout, JSON_INDENT(2) | JSON_REAL_PRECISION(6));
		putchar('\n');
	} else {
		fputs(summary->str, stdout);
	}
	json_decref(result);
}

static int print_commands(FILE *stream, int status)
{
	fputs("Usage: slicer COMMAND [OPTION]...\n\n"
	      "Rebuilds a C program so that code which runs together shares pages.\n\nCommands:\n",
	      stream);
	for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
		fprintf(stream, "  %-12s%s\n", commands[i].name, commands[i].summary);
	fputs("\n'slicer COMMAND --help' lists a command's options.\n", stream);
	return status;
}

static int dispatch(const char *name)
{
	if (g_str_equal(name, "--help") || g_str_equal(name, "-h") || g_str_equal(name, "help"))
		return print_commands(stdout, EXIT_SUCCESS);
	if (g_str_equal(name, "--version")) {
		puts("slicer " VERSION);
		return EXIT_SUCCESS;
	}
	for (command = commands; command < commands + G_N_ELEMENTS(commands); command++)
		if (g_str_equal(name, command->name))
			return command->run();
	die_usage("unknown command '%s'; see 'slicer --help'", name);
}

int main(int argc, char **argv)
{
	setlocale(LC_CTYPE, "C.UTF-8");
	if (argc < 2)
		return print_commands(stderr, EXIT_MISUSE);
	argument_count = argc - 1;
	argument_list = argv + 1;

	int status = dispatch(argv[1]);

	if (fflush(stdout) != 0 || ferror(stdout))
		die("cannot write the result: %s", g_strerror(errno));
	return status;
}
