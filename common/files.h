/* Files and paths. Whatever returns no status dies with the file's name and the cause. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* The file's bytes, followed by a NUL that the size leaves out; NULL if it cannot be read. */
GBytes *file_read(const char *path);

/* Makes the folders above `path`. The file appears whole or not at all. */
void file_write(const char *path, const void *data, size_t size_bytes);
/* The same into a folder that exists, for a caller that must go on. */
bool file_try_write(const char *path, const void *data, size_t size_bytes, GError **error);
void file_write_text(const char *path, const char *text);
void file_write_bytes(const char *path, GBytes *bytes);

/* A value of `type` written by file_write_variant(), or NULL if there is no such file. */
GVariant *file_read_variant(const char *path, const char *type);
/* Consumes a floating `value`. */
void file_write_variant(const char *path, GVariant *value);

/* A hash of a file's size and time, which changes when a program is rebuilt or upgraded. */
uint64_t file_hash_version(uint64_t seed, const char *path);

void folder_make(const char *path);
/* The full paths of a folder's entries, sorted; none if the folder is missing. */
GPtrArray *folder_list(const char *path);
/* Removes a file, or a folder with all that it holds. A missing path is no error. */
void path_remove(const char *path);
void path_rename(const char *from, const char *to);
bool path_exists(const char *path);

/* The last component of `path`, within it. */
const char *path_name(const char *path);
/* The part of `path` below `folder` ("" for the folder itself), or NULL if it lies elsewhere. */
const char *path_below(const char *path, const char *folder);
/* `path` with its last extension, if any, replaced by `extension`. */
char *path_with_extension(const char *path, const char *extension);
/* An absolute path without symbolic links in its folders. The last component need not exist. */
char *path_resolve(const char *path);

/* A new name, ending in `suffix`, in a private folder that is removed when this process exits. */
char *scratch_path(const char *suffix);
