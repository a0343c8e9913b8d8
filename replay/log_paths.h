/* The files that a list of names and globs stands for. */
#pragma once

#include <glib.h>

/*
 * Returns each file once, those of one glob oldest first, for g_strfreev(). "-" stays as it is, and so does a
 * name that exists. Fails if a file cannot be read or a glob matches none.
 */
char **log_paths_expand(char *const *patterns, GError **error);
