/* The source splitter: one C file in, and a folder out, with a C file for each function, one for the data
 * and a header that they share. Linked together, they are the same program. */
#pragma once

#include "splitter/source_compiler.h"

#include <stdbool.h>

/* No function can have this name. */
#define SOURCE_DATA_NAME "shared-data"

struct source_request {
	const char *source; /* as the compiler was given it */
	const char *object; /* its name, which makes the names of former statics unique */
	const char *folder; /* absolute; replaced */
	GBytes *preprocessed;
	struct source_compiler compiler;
	/* Compiles the C files, given in link order, and tells whether that went well. */
	bool (*accept)(void *data, const GPtrArray *paths);

	/* Results. */
	bool is_preprocessed; /* the file as written would not do */
	unsigned function_count;
	GPtrArray *
		together; /* for each function left in the data's file, "NAME: cause"; the caller's to free */
};

/* On failure the folder holds the file whole, as the data's file, and the error, if set, says why. */
bool source_split(struct source_request *request, GError **error);
