/* Compiler output kept by a hash of everything that went into it, in .slicer/cache. */
#pragma once

#include <glib.h>
#include <stdint.h>

/* The entry's path, whether or not it exists. An entry that does is marked as used. */
char *cache_path(const char *state, uint64_t key, const char *kind);

/* The bytes of an entry that cache_put() made, with its `notes`; NULL if there is none. */
GBytes *cache_get(const char *state, uint64_t key, const char *kind, GVariant **notes);
/* Consumes floating `notes`. */
void cache_put(const char *state, uint64_t key, const char *kind, GBytes *bytes, GVariant *notes);

/* Removes the entries of a kind, or with "" of any, that have not been used since `since_us`, in real time.
 */
void cache_prune(const char *state, const char *kind, gint64 since_us);
