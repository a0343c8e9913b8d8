/* Compares where a server's samples fell with a layout. */
#pragma once

#include "release/code_map.h"

/* A function that was sampled outside the layout's serving code. Strings are interned. */
struct stray {
	const char *function; /* or an address, where there is no symbol */
	const char *path;
	uint64_t sample_count;
};

struct drift {
	const char *why_unknown; /* never freed; NULL if the rest holds */
	uint64_t sample_count, outside_count;
	GArray *strays; /* struct stray, hottest first */
};

/* Whether a file is the program or one of its modules. `layouts` is as from store_load_layouts(). */
bool code_file_is_own(const struct code_file *file, const GPtrArray *layouts);

/* Reorders the files' samples, and gives a stripped file those of its twin in .slicer. */
struct drift *drift_measure(struct code_map *map, const GPtrArray *layouts);
void drift_free(struct drift *drift);
DEFINE_OWNED(drift)
