/* The assembly that gives tracers their gates, and tells the runtime where they are (runtime/arena.h). */
#pragma once

#include <glib.h>
#include <stdint.h>

#define GATES_SYMBOL "__slicer_gates"
#define GATES_SECTION "slicer_gates"

/* For a traced object: one gate for each site of `functions` (see common/site.h), and its table entry. */
char *gates_define(uint64_t object_id, const GArray *functions);

/* For the last object of a traced link: the file's name, and a page boundary that ends the gates. It
 * needs the preprocessor. */
char *gates_close(const char *file_name);
