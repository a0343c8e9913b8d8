/* Cuts a file into lines. gzgets() would do, but it cannot tell a line's length when it holds a NUL. */
#include "common/text_file.h"

#include "common/diag.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

enum { BUFFER_BYTES = 4 * LINE_LIMIT_BYTES };

struct text_file {
	gzFile stream;
	char *name;
	uint64_t lines;
	bool drained;
	char line_end;                 /* NUL until the first bytes have been seen */
	size_t start, end;             /* the part of the buffer that is yet to be returned */
	char buffer[BUFFER_BYTES + 1]; /* the extra byte follows a last line that has no newline */
};

const char *text_file_name(const char *path)
{
	return g_str_equal(path, "-") ? "standard input" : path;
}

static void set_read_error(GError **error, const char *name, const char *reason)
{
	g_set_error(error, SLICER_ERROR, 0, "cannot read '%s': %s", name, reason);
}

struct text_file *text_file_open(const char *path, GError **error)
{
	gzFile stream = g_str_equal(path, "-") ? gzdopen(fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0), "r")
					       : gzopen(path, "re");

	if (!stream) {
		set_read_error(error, text_file_name(path), g_strerror(errno));
		return NULL;
	}

	struct text_file *file = g_new0(struct text_file, 1);

	file->stream = stream;
	file->name = g_strdup(text_file_name(path));
	return file;
}

void text_file_close(struct text_file *file)
{
	gzclose(file->stream);
	g_free(file->name);
	g_free(file);
}

static bool refill(struct text_file *file, GError **error)
{
	file->end -= file->start;
	memmove(file->buffer, file->buffer + file->start, file->end);
	file->start = 0;

	int count = gzread(file->stream, file->buffer + file->end, BUFFER_BYTES - file->end);
	int code = Z_OK;

	if (count > 0) {
		file->end += count;
		/* A lone CR ends a line only in a file that starts with no LF; elsewhere it is a stray byte.
		 */
		if (!file->line_end)
			file->line_end = !memchr(file->buffer, '\n', file->end) &&
							 memchr(file->buffer, '\r', file->end)
						 ? '\r'
						 : '\n';
		return true;
	}
	file->drained = true;
	gzerror(file->stream, &code);
	if (code != Z_OK)
		set_read_error(error, file->name,
			       code == Z_ERRNO ? g_strerror(errno) : "its gzip data is damaged or cut short");
	return code == Z_OK;
}

/* A mark can begin any line, since logs get joined with cat. */
static void trim(struct text_line *line)
{
	size_t mark_bytes = strlen(BYTE_ORDER_MARK);

	while (line->length > 0 && line->text[line->length - 1] == '\r')
		line->length--;
	if (line->length >= mark_bytes && memcmp(line->text, BYTE_ORDER_MARK, mark_bytes) == 0) {
		line->text += mark_bytes;
		line->length -= mark_bytes;
	}
}

bool text_file_read_line(struct text_file *file, struct text_line *line, GError **error)
{
	bool overflowed = false;
	char *newline;

	while (!(newline = memchr(file->buffer + file->start, file->line_end, file->end - file->start)) &&
	       !file->drained) {
		if (file->end - file->start == BUFFER_BYTES) {
			overflowed = true;
			file->start = file->end;
		}
		if (!refill(file, error))
			return false;
	}
	if (file->start == file->end && !overflowed)
		return false;

	line->text = file->buffer + file->start;
	line->length = newline ? (size_t)(newline - line->text) : file->end - file->start;
	line->number = ++file->lines;
	file->start += line->length + (newline != NULL);
	trim(line);
	line->too_long = overflowed || line->length > LINE_LIMIT_BYTES;
	return true;
}
