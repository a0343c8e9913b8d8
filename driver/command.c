#include "driver/command.h"

#include "common/bytes.h"
#include "common/each.h"
#include "common/process.h"

#define HAVE_DECL_BASENAME 1
#include <libiberty/libiberty.h>

static const char TAKES_VALUE[] =
	"-o -x -I -D -U -L -l -A -B -F -T -u -e -z -MF -MT -MQ -MJ -include -imacros -isystem -iquote "
	"-idirafter "
	"-iprefix -iwithprefix -iwithprefixbefore -isysroot -imultilib -imultiarch -include-pch -Xlinker "
	"-Xassembler "
	"-Xpreprocessor -Xclang -mllvm -target -specs --specs --sysroot --param --output --include -aux-info "
	"-dumpbase -dumpbase-ext -dumpdir -wrapper -rpath -arch --config -resource-dir "
	"--serialize-diagnostics";

static const char MAKES_NO_CODE[] = "-E -S -M -MM -fsyntax-only -### --version --help* -print-* --print-* "
				    "-dumpversion -dumpmachine -dumpspecs -emit-llvm --analyze -cc1* -fwpa*";

/* The first match decides. */
static const struct {
	enum role role;
	const char *patterns;
} roles_by_pattern[] = {
	{ROLE_STAGE, "-c -o* --output* -x*"},
	{ROLE_DEPENDENCY, "-M* -Wp,-M*"},
	{ROLE_LINKER,
	 "-Wl,* -Xlinker -l* -L* -T* -u -e -z -s -shared -rdynamic -static* -fuse-ld=* --ld-path=* -rpath"},
	{ROLE_TARGET,
	 "-m32 -m64 -mx32 -mabi=* -mbig-endian -mlittle-endian -target --target=* --sysroot* -B* "
	 "-specs* --specs* --gcc-toolchain=*"},
	/* -w does not silence a warning that is an error by default, so no step may lose a -Wno-. */
	{ROLE_OPTION, "-Wa,* -Wp,* -Wno-*"},
	{ROLE_WARNING, "-W* -pedantic* --pedantic*"},
};

bool option_matches(const char *option, const char *patterns)
{
	while (*patterns) {
		size_t length = strcspn(patterns, " ");
		bool is_prefix = patterns[length - 1] == '*';

		if (strncmp(option, patterns, length - is_prefix) == 0 && (is_prefix || !option[length]))
			return true;
		patterns += length + (patterns[length] == ' ');
	}
	return false;
}

static enum role role_of(const struct command *command, const char *word, const char *language)
{
	if (word[0] != '-' || !word[1]) {
		/* g++ and clang++ take a .c file for C++. */
		bool is_c = g_str_equal(language, "none") && g_str_has_suffix(word, ".c") &&
			    !strstr(lbasename(command->compiler), "++");

		return is_c || g_str_equal(language, "c") ? ROLE_C_SOURCE : ROLE_INPUT;
	}
	for (size_t i = 0; i < G_N_ELEMENTS(roles_by_pattern); i++)
		if (option_matches(word, roles_by_pattern[i].patterns))
			return roles_by_pattern[i].role;
	return ROLE_OPTION;
}

/* The trial programs of autoconf, CMake and Meson get the compiler's answer with nothing in between. */
static bool is_probe(const char *path)
{
	g_autofree char *absolute = g_canonicalize_filename(path, NULL);

	return option_matches(lbasename(path), "- conftest conftest.* CMakeCCompilerId.c") ||
	       strstr(absolute, "/CMakeFiles/CMakeTmp/") || strstr(absolute, "/CMakeFiles/CMakeScratch/") ||
	       strstr(absolute, "/meson-private/") ||
	       (g_str_has_prefix(absolute, "/dev/") && !g_str_has_prefix(absolute, "/dev/shm/"));
}

static enum action action_of(const struct command *command)
{
	unsigned file_count = 0;

	if (command_find(command, MAKES_NO_CODE) || (command->output && is_probe(command->output)))
		return ACTION_OTHER;
	FOR_EACH (struct argument, argument, command->arguments) {
		bool is_file = argument->role & (ROLE_C_SOURCE | ROLE_INPUT);

		/* One that is missing, or a last option that lacks its value, is the compiler's to complain
		 * of. */
		if (is_file ? is_probe(argument->text) || g_str_has_suffix(argument->text, ".h")
			    : !argument->value && option_matches(argument->text, TAKES_VALUE))
			return ACTION_OTHER;
		file_count += is_file;
	}
	if (!command_find(command, "-c"))
		return file_count || command_find(command, "-l* -Wl,--whole-archive*") ? ACTION_LINK
										       : ACTION_OTHER;
	return file_count == 1 || !command->output || command_find(command, "-xlto") ? ACTION_COMPILE
										     : ACTION_OTHER;
}

/* The first word is a program's name, and stays. The result is for freeargv(). */
static char **expand_response_files(char **words)
{
	int count = (int)g_strv_length(words);
	char **given = dupargv(words), **expanded = given;

	expandargv(&count, &expanded);
	if (given != expanded)
		freeargv(given);
	return expanded;
}

struct command *command_parse(char **words)
{
	struct command *command = g_new0(struct command, 1);
	char **expanded = expand_response_files(words);
	int count = (int)g_strv_length(expanded);
	const char *language = "none";

	command->compiler = text_intern(words[0]);
	command->arguments = g_array_new(FALSE, FALSE, sizeof(struct argument));
	for (int i = 1; i < count; i++) {
		const char *word = text_intern(expanded[i]);
		struct argument argument = {role_of(command, word, language), word, NULL, language};

		if (i + 1 < count && option_matches(word, TAKES_VALUE))
			argument.value = text_intern(expanded[++i]);
		if (option_matches(word, "-x*"))
			language = argument.value ? argument.value : word + strlen("-x");
		if (option_matches(word, "-o* --output*"))
			command->output = argument.value ? argument.value
							 : word + strlen(word[1] == 'o' ? "-o" : "--output=");
		g_array_append_val(command->arguments, argument);
	}
	freeargv(expanded);
	command->action = action_of(command);
	return command;
}

void command_free(struct command *command)
{
	g_array_unref(command->arguments);
	g_free(command);
}

GPtrArray *command_select(const struct command *command, enum role roles)
{
	GPtrArray *selected = arguments_new();

	arguments_add(selected, command->compiler, NULL);
	FOR_EACH (struct argument, argument, command->arguments)
		if (argument->role & roles)
			arguments_add(selected, argument->text, argument->value, NULL);
	return selected;
}

const struct argument *command_find(const struct command *command, const char *patterns)
{
	const struct argument *found = NULL;

	FOR_EACH (struct argument, argument, command->arguments)
		if (option_matches(argument->text, patterns))
			found = argument;
	return found;
}

GPtrArray *argument_linker_words(const struct argument *argument)
{
	GPtrArray *words = arguments_new();

	if (g_str_equal(argument->text, "-Xlinker"))
		arguments_add(words, argument->value, NULL);
	if (!g_str_has_prefix(argument->text, "-Wl,"))
		return words;

	g_auto(GStrv) parts = g_strsplit(argument->text, ",", 0);
	char **expanded = expand_response_files(parts);

	for (char **word = expanded + 1; *word; word++)
		arguments_add(words, *word, NULL);
	freeargv(expanded);
	return words;
}

bool command_links_partially(const struct command *command)
{
	FOR_EACH (struct argument, argument, command->arguments) {
		g_autoptr(GPtrArray) words = argument_linker_words(argument);

		FOR_EACH_POINTER (char, word, words)
			if (option_matches(word, "-r -i -Ur --relocatable"))
				return true;
	}
	return command_find(command, "-r");
}
