/* A gcc or clang command line, taken apart. */
#pragma once

#include "common/cleanup.h"

#include <stdbool.h>

enum role {
	ROLE_OPTION = 1 << 0,
	ROLE_TARGET = 1 << 1,     /* an option that chooses the processor or the tools */
	ROLE_WARNING = 1 << 2,    /* an option that only changes diagnostics */
	ROLE_DEPENDENCY = 1 << 3, /* -MD and its kin */
	ROLE_LINKER = 1 << 4,     /* an option that only the linker reads */
	ROLE_STAGE = 1 << 5,      /* -c, -o and -x */
	ROLE_C_SOURCE = 1 << 6,
	ROLE_INPUT = 1 << 7, /* any other file */

	ROLES_COMPILE = ROLE_OPTION | ROLE_TARGET | ROLE_WARNING,
	ROLES_ALL = 0xff,
};

/* One argument, with its value if that is a separate word. */
struct argument {
	enum role role;
	const char *text, *value;
	const char *language; /* of a file: the last -x before it, or "none" */
};

enum action {
	ACTION_OTHER, /* a query, a probe of configure's, or a stop before any object file */
	ACTION_COMPILE,
	ACTION_LINK,
};

/* The strings are interned. */
struct command {
	const char *compiler;
	GArray *arguments; /* struct argument, with response files expanded */
	enum action action;
	const char *output; /* or NULL */
};

/* `words` is the compiler's path, its arguments and NULL. */
struct command *command_parse(char **words);
void command_free(struct command *command);
DEFINE_OWNED(command)

/* The compiler, then the arguments that have one of `roles`, as for common/process.h. */
GPtrArray *command_select(const struct command *command, enum role roles);

/* The last option that matches one of the space-separated `patterns`, or NULL. A pattern is an exact
 * option, or a prefix followed by "*". */
const struct argument *command_find(const struct command *command, const char *patterns);
bool option_matches(const char *option, const char *patterns);

/* What -Wl or -Xlinker hands to the linker, with response files expanded; nothing for another argument. */
GPtrArray *argument_linker_words(const struct argument *argument);

/* Whether a link makes another object file, as `ld -r` does. */
bool command_links_partially(const struct command *command);
