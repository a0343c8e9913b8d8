/* Turns an order of placed units (common/unit.h) into a linker's input, and checks what the linker did. */
#pragma once

#include "object/object.h"

/* The output section of executed code, with GNU ld and lld. */
#define LAYOUT_SECTION ".text.slicer"

enum linker { LINKER_SCRIPTED, /* GNU ld and lld */ LINKER_GOLD };

/* Tells the linker from its --version text. False for one that cannot take an order. */
bool stuffer_identify_linker(const char *version, enum linker *linker);

/* Removes the units that this linker has no way to name. */
void stuffer_drop_unnameable(GPtrArray *order, enum linker linker);

/* The padding functions, as assembly that needs the preprocessor. */
char *stuffer_write_padding(const GPtrArray *order, uint32_t page_bytes);

/* A script that adds to the linker's default one, or gold's list of sections. */
char *stuffer_write_script(const GPtrArray *order, uint32_t page_bytes, enum linker linker);
/* The linker option that takes the path of that file. */
const char *stuffer_script_option(enum linker linker);

/* Whether every unit lies at its offset from one page boundary. */
bool stuffer_check(const GPtrArray *order, uint32_t page_bytes, const struct object *linked, GError **error);

/* Removes the units that the linker had a right to leave out: collected as unused, or only guessed to
 * belong to this file. Units folded as identical become the first of them, whose `section` then lists all
 * of theirs. If most are missing, the linker ignored the order, and nothing is removed. */
void stuffer_drop_unlinked(GPtrArray *order, const struct object *linked);
