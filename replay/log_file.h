/* The lines of one log file, plain or gzipped, read in constant memory. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* Servers accept about 8 KiB of request line, and escaping can make that four times as long. */
enum { LOG_LINE_LIMIT_BYTES = 64 * 1024 };

struct log_line {
	char *text; /* without line ending or byte order mark; may hold NULs; text[length] is writable */
	size_t length;
	uint64_t number; /* from 1 */
	bool too_long;   /* over LOG_LINE_LIMIT_BYTES; the text is then meaningless */
};

struct log_file;

/* The path "-" means standard input. */
struct log_file *log_file_open(const char *path, GError **error);
void log_file_close(struct log_file *file);

/* The line lasts until the next call. Returns false at the end, and also sets `error` on a failure. */
bool log_file_read_line(struct log_file *file, struct log_line *line, GError **error);

/* What messages call the file at `path`. */
const char *log_file_name(const char *path);
