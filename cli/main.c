/* The command table, and the way that results are printed. */
#include "cli/cli.h"

#include "common/diag.h"
#include "common/each.h"

#include <errno.h>
#include <fcntl.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define VERSION "0.2.0"

enum { ANY = G_MAXINT, OPTIONS_TRAFFIC = OPTIONS_SERVER | OPTIONS_LOGS | OPTIONS_SENDING };

static const struct subcommand commands[] = {
	{"init", "--server httpd|nginx [SRC]", "Write slicer.conf and a scratch server for Apache or nginx",
	 OPTIONS_INIT | OPTIONS_BUILD_COMMAND | OPTIONS_TRACING | OPTIONS_LOGS, 1, cmd_init},
	{"instrument", "[SRC]", "Build a plain and a traced copy of a source tree",
	 OPTIONS_BUILD_COMMAND | OPTIONS_TRACING | OPTIONS_INSTRUMENT, 1, cmd_instrument},
	{"replay", "[LOG]...", "Train the traced server on the requests of access logs",
	 OPTIONS_TRAFFIC | OPTIONS_REPLAY | OPTIONS_EVENTS, ANY, cmd_replay},
	{"record", "[-- PROGRAM [ARG]...]", "Train the traced program on any command",
	 OPTIONS_SERVER | OPTIONS_EVENTS, ANY, cmd_record},
	{"mine", "", "Compute the layout and predict its gain, without linking", OPTIONS_MINING, 0, cmd_mine},
	{"build", "", "Build the optimized program, mining first if needed", OPTIONS_MINING | OPTIONS_BUILD,
	 0, cmd_build},
	{"verify", "[-- PROGRAM [ARG]...]",
	 "Compare the optimized build's answers and costs with the plain one's",
	 OPTIONS_TRAFFIC | OPTIONS_VERIFY, ANY, cmd_verify},
	{"run", "", "Do the whole job: instrument, train, mine, build, verify and stage",
	 OPTIONS_RUN | OPTIONS_BUILD_COMMAND | OPTIONS_TRACING | OPTIONS_MINING | OPTIONS_TRAFFIC |
		 OPTIONS_EVENTS | OPTIONS_VERIFY,
	 0, cmd_run},
	{"merge", "DATABASE...", "Add the training of other hosts' databases to this one", OPTIONS_MERGE, ANY,
	 cmd_merge},
	{"report", "", "Summarize the layout and past runs, and draw them on an HTML page", OPTIONS_REPORT, 0,
	 cmd_report},
	{"deploy", "", "Put the newest build in the live program's place", OPTIONS_DEPLOY, 0, cmd_deploy},
	{"rollback", "", "Take back the last deployment", OPTIONS_ROLLBACK, 0, cmd_rollback},
	{"status", "", "Tell what is live, and exit with 1 if there is trouble", OPTIONS_STATUS, 0,
	 cmd_status},
	{"split", "[SRC] -o DIR", "Write a source tree out as one C file for each function",
	 OPTIONS_BUILD_COMMAND | OPTIONS_SPLIT, 1, cmd_split},
	{"watch", "PID", "Sample a live server: where its time goes, and its drift from the layout",
	 OPTIONS_WATCH, 1, cmd_watch},
};

static const struct subcommand *command;
static bool has_reported;

void cli_die_lacking(const char *key)
{
	die_usage("usage: slicer %s [OPTION]... %s\nan argument is missing, and no " DEFAULT_CONFIG
		  " gives '%s' in its place",
		  command->name, command->arguments, key);
}

const char *cli_source(char **arguments)
{
	if (!arguments[0] && !settings.source)
		cli_die_lacking("[build] source");
	return arguments[0] ? arguments[0] : settings.source;
}

json_t *cli_report_problems(GPtrArray *problems)
{
	json_t *list = json_array();

	FOR_EACH_POINTER (char, problem, problems) {
		warn("built unchanged: %s", problem);
		json_array_append_new(list, json_text(problem));
	}
	g_ptr_array_unref(problems);
	return list;
}

static void report(json_t *result, const char *summary)
{
	has_reported = true;
	progress_clear();
	if (settings.json) {
		json_dumpf(result, stdout, JSON_STYLE);
		putchar('\n');
	} else {
		fputs(summary, stdout);
	}
	json_decref(result);
}

void cli_report(json_t *result, const GString *summary)
{
	report(result, summary->str);
}

static void report_failure(bool is_fatal, const char *message)
{
	if (is_fatal && !has_reported)
		report(json_pack("{ss so}", "result", "failed", "error", json_text(message)), "");
	fprintf(stderr, "slicer: %s%s\n", is_fatal ? "" : "warning: ", message);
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

static int run_command(int count, char **list)
{
	/* Scripts branch on the `result` of these, so they get one whatever happens. */
	if (command->options & (OPTIONS_RUN | OPTIONS_VERIFY | OPTIONS_DEPLOY | OPTIONS_ROLLBACK))
		diag_divert(report_failure);

	char **arguments = options_parse(command, count, list);

	if (g_strv_length(arguments) > command->most_arguments)
		die_usage("unexpected argument '%s'; see 'slicer %s --help'",
			  arguments[command->most_arguments], command->name);
	return command->run(arguments);
}

static int dispatch(int count, char **list)
{
	const char *name = list[0];

	if (g_str_equal(name, "--help") || g_str_equal(name, "-h") || g_str_equal(name, "help"))
		return print_commands(stdout, EXIT_SUCCESS);
	if (g_str_equal(name, "--version")) {
		puts("slicer " VERSION);
		return EXIT_SUCCESS;
	}
	for (command = commands; command < commands + G_N_ELEMENTS(commands); command++)
		if (g_str_equal(name, command->name))
			return run_command(count, list);
	die_usage("unknown command '%s'; see 'slicer --help'", name);
}

/* Otherwise a lock or a log would take the place of a closed one. */
static void fill_standard_descriptors(void)
{
	for (int descriptor = STDIN_FILENO; descriptor <= STDERR_FILENO; descriptor++)
		if (fcntl(descriptor, F_GETFD) < 0)
			open("/dev/null", O_RDWR);
}

int main(int argc, char **argv)
{
	fill_standard_descriptors();
	setlocale(LC_CTYPE, "C.UTF-8");
	if (argc < 2)
		return print_commands(stderr, EXIT_MISUSE);

	int status = dispatch(argc - 1, argv + 1);

	if (fflush(stdout) != 0 || ferror(stdout))
		die("cannot write the result: %s", g_strerror(errno));
	return status;
}
