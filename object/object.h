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
};

/* Only symbols of code. */
struct object_symbol {
	const char *name;
	const char *source; /* for a local symbol, the name of the file that it was compiled from; else "" */
	uint64_t address;
};

/* The strings are interned. */
struct object {
	GArray *sections; /* struct object_section */
	GArray *symbols;  /* struct object_symbol */
};

/* NULL if `path` is no ELF object, executable or shared object. */
struct object *object_read(const char *path);
struct object *object_new(void);
void object_free(struct object *object);
DEFINE_OWNED(object)
