/* Compiler output kept by a hash of everything that went into it, in .slicer/cache. */
#pragma once

#include <glib.h>
#include <stdint.h>

/* The entry's path, whether or not it exists. An entry that does is marked as used. */
char *cache_path(const char *state, uint64_t key, const char *kind);

/* Removes the entries that have not been used since `since_us`, in real time. */
void cache_prune(const char *state, gint64 since_us);
