/* The layout of one linked file, as the database keeps it. */
#pragma once

#include "common/unit.h"

/* Predicted faults on the training traffic, with room for so many pages. */
struct fault_point {
	uint64_t memory_pages, before, after;
};

struct layout {
	const char *file; /* interned */
	/* The units that it moves, in order. Those from the database have no section, names, references or
	 * alignment. Those of a database that was mined in format 1 have no plain address or companion. */
	GPtrArray *units;
	uint64_t code_address, code_bytes; /* the extent of all the file's units in the plain build */
	GArray *curve;                     /* struct fault_point, by ascending memory; may be empty */
};

/* An empty array that owns its layouts. */
GPtrArray *layouts_new(void);
/* The layout of an interned file name, or NULL. */
struct layout *layouts_find(const GPtrArray *layouts, const char *file);
