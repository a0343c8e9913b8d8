/* Tells in which files, and where in them, a live server's samples fell. */
#pragma once

#include "object/object.h"
#include "release/sampling.h"

/* A file that the server has mapped as code. */
struct code_file {
	const char *path;        /* interned */
	const char *mapped_name; /* interned; the path as /proc gives it */
	bool is_program;         /* of the server's first process */
	bool is_replaced;        /* the path now leads to another file, or to none */
	struct object *object;   /* of the bytes that are mapped; NULL if they cannot be read */
	GArray *offsets;         /* uint64_t: where in the file each sample fell */
};

struct code_map {
	GPtrArray *files;      /* struct code_file: whatever was added or sampled */
	uint64_t sample_count; /* with those in no file, such as generated code's */

	pid_t root;
	GHashTable *files_by_key, *mappings_by_process;
};

/* NULL, with `error` set, if the mappings of the server's first process cannot be read. */
struct code_map *code_map_new(pid_t root, GError **error);
void code_map_free(struct code_map *map);
DEFINE_OWNED(code_map)

/* Adds the files that a process of the server has mapped. */
void code_map_add_files(struct code_map *map, pid_t process);

/* Takes a GArray of struct code_sample, which must be fresh: processes come and go. */
void code_map_add(struct code_map *map, const GArray *samples);
