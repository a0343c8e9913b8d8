/* The source splitter's part in a build. */
#pragma once

#include "driver/steps.h"

/* Makes the object out of the split files, each compiled on its own. */
bool split_make_object(struct compilation *work);

/* Splits the source into a folder of the state, checks that it compiles, and leaves a struct split_record. */
void split_keep_sources(struct compilation *work);

/* What became of one C file. The strings are interned. */
struct split_record {
	const char *source;    /* see build_settings_name() */
	const char *object;    /* likewise */
	const char *files;     /* the folder that holds the result */
	const char *directory; /* where the build compiled it */
	const char *problem;   /* why it is still whole, or "" */
	bool is_preprocessed;
	uint32_t function_count;
	GStrv arguments; /* the compiler and its options */
	GStrv together;  /* as in struct source_request */
};

/* A GArray of them, sorted by source and object. */
GArray *split_records_load(const char *state);
