/* The lines of a log or a settings file, plain or gzipped, in UTF-8 or marked UTF-16, read in constant
 * memory. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* Servers accept about 8 KiB of request line, and escaping can make that four times as long. */
enum { LINE_LIMIT_BYTES = 64 * 1024 };

struct text_line {
	char *text; /* without its ending, or a mark or NULs before it; text[length] is writable */
	size_t length;
	uint64_t number; /* from 1 */
	bool too_long;   /* over LINE_LIMIT_BYTES; the text is then meaningless */
};

struct text_file;

/* The path "-" means standard input. */
struct text_file *text_file_open(const char *path, GError **error);
void text_file_close(struct text_file *file);

/* The line lasts until the next call. Returns false at the end, and also sets `error` on a failure. */
bool text_file_read_line(struct text_file *file, struct text_line *line, GError **error);

/* What messages call the file at `path`. */
const char *text_file_name(const char *path);
