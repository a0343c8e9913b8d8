/* Hashing, interning and compression. The hashes name things; they are no defence against an adversary. */
#pragma once

#include <glib.h>
#include <stdint.h>

uint64_t hash_bytes(uint64_t seed, const void *data, size_t size_bytes);
/* Chains: hash_text(hash_text(0, "a"), "b") differs from hash_text(0, "ab"). */
uint64_t hash_text(uint64_t seed, const char *text);

/* The one copy of a string, which lasts as long as the process, so equal strings compare as pointers.
 * g_intern_string() does the same, but leaks as its table grows. Safe to call from any thread. */
const char *text_intern(const char *text);

GBytes *bytes_compress(const void *data, size_t size_bytes);
/* NULL if `packed` is damaged or holds more than `limit_bytes`. A NUL follows the result. */
GBytes *bytes_expand(GBytes *packed, size_t limit_bytes);
