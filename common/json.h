/* JSON, for results and for the small files that people may read. */
#pragma once

#include <jansson.h>
#include <stdint.h>

enum { JSON_STYLE = JSON_INDENT(2) | JSON_REAL_PRECISION(6) };

/* A string, with any bytes that are not UTF-8 replaced. NULL for NULL. */
json_t *json_text(const char *text);

/* A hash as a string; "" for 0. */
json_t *json_digest(uint64_t digest);

/* A string member of an object; "" if it has none, or is NULL. */
const char *json_get_text(const json_t *object, const char *key);

/* As file_write(). */
void file_write_json(const char *path, const json_t *value);
