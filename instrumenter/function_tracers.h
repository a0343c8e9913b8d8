/* Inserts enter and exit tracers into preprocessed C. */
#pragma once

#include <glib.h>

/* Returns `text` with tracers, or NULL and an error of the form "FILE:LINE: cause".
 *
 * `functions` (see common/site.h) gains one element for each function that got tracers. Function number F
 * of that list owns the sites F * SITE_KINDS + kind. The tracer of site N is
 *
 *	if (__slicer_gates[N]) slicer_hit(&__slicer_gates[N]);
 *
 * The result declares both names as hidden; the caller defines them.
 *
 * `emitted` is the set of function names that have code of their own in the plain object, or NULL when
 * that is unknown. An inline function outside the set is always part of its caller and gets no tracers. */
GString *function_tracers_insert(const char *text, size_t size_bytes, GHashTable *emitted, GArray *functions,
				 GError **error);
