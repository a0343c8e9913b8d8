/* How the source splitter asks the compiler what it cannot work out from the text. */
#pragma once

#include <glib.h>

struct source_compiler {
	/* Runs the compiler with the build's options, then `options` (separated by spaces), on the file at
	 * `path`. Returns its output, or NULL if it fails. */
	GBytes *(*run)(void *data, const char *options, const char *language, const char *path);
	void *data;
};
