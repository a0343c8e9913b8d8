/* Reads the sections and symbols of ELF files, of any architecture. Safe to call from any thread. */
#pragma once

#include "common/cleanup.h"

#include <stdbool.h>
#include <stdint.h>

/* Only sections that take up memory at run time. */
struct object_section {
	const char *name;
	uint64_t address, size_bytes;
	uint32_t align_bytes;
	uint64_t file_offset; /* 0 if the file holds no bytes of it */
};

/* Only symbols of code. */
struct object_symbol {
	const char *name;
	const char *source; /* for a local symbol, the name of the file that it was compiled from; else "" */
	uint64_t address;
};

/* A function that the dynamic loader binds: another file's, or one of this file's that may be overridden. */
struct object_import {
	const char *name;
	bool is_defined, is_weak, is_versioned;
	bool has_resolver; /* an ifunc that this file defines */
	bool is_certain;   /* see driver/binding.h */
};

/* The strings are interned. */
struct object {
	GArray *sections; /* struct object_section */
	GArray *symbols;  /* struct object_symbol */
	GArray *imports;  /* struct object_import */

	GPtrArray *libraries; /* its DT_NEEDED entries */
	GPtrArray *run_paths; /* its DT_RPATH and DT_RUNPATH entries: folders, separated by colons */
};

/* NULL if `path` is no ELF object, executable or shared object. */
struct object *object_read(const char *path);
/* Calls `visit` with each ELF member of an archive. */
void archive_read(const char *path, void (*visit)(const char *name, const struct object *member, void *data),
		  void *data);
struct object *object_new(void);
void object_free(struct object *object);
DEFINE_OWNED(object)

/* NULL if the file has no such section. */
const struct object_section *object_find_section(const struct object *object, const char *name);
