/* Loops over GLib's arrays. The array must not grow while a loop runs. */
#pragma once

#include <glib.h>

/* FOR_EACH (struct unit, unit, units): `unit` points at each element of a GArray in turn. */
#define FOR_EACH(type, item, array)                            \
	for (__typeof__(type) *(item) = (void *)(array)->data; \
	     (item) && (item) < (__typeof__(type) *)(void *)(array)->data + (array)->len; (item)++)

/* FOR_EACH_POINTER (struct unit, unit, units): `unit` is each non-null pointer of a GPtrArray. */
#define FOR_EACH_POINTER(type, item, array)                                            \
	for (__typeof__(type) *(item), **item##_slot = (void *)(array)->pdata;         \
	     item##_slot && (gpointer *)item##_slot < (array)->pdata + (array)->len && \
	     ((item) = *item##_slot);                                                  \
	     item##_slot++)

/* For qsort: -1, 0 or 1, with no overflow. */
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))
