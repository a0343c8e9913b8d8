/* What Slicer knows of the source trees of Apache and nginx. */
#pragma once

#include <stdbool.h>

enum web_server_kind { WEB_SERVER_HTTPD, WEB_SERVER_NGINX, WEB_SERVER_NONE };

struct web_server {
	const char *name;
	const char *configuration, *start_script; /* templates */
	const char *landmarks[3];     /* its source has one of these files, as has a build folder */
	const char *unfit_characters; /* that its build cannot bear in the source's path */
	const char *(*configure_command)(const char *source);
	/* A configured tree has a file in which the pattern's group gives the program's path, or its folder.
	 */
	const char *program_file, *program_pattern, *program_suffix, *usual_program;
};

/* NULL for WEB_SERVER_NONE. */
const struct web_server *web_server_get(enum web_server_kind kind);

bool web_server_is_in(const struct web_server *server, const char *source);

/* The shell command that builds the tree, and the program's path in it. The caller frees them. */
char *web_server_build_command(const struct web_server *server, const char *source);
char *web_server_program(const struct web_server *server, const char *source);
