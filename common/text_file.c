/* Cuts a file into lines. gzgets() would do, but it cannot tell a line's length when it holds a NUL. */
#include "common/text_file.h"

#include "common/diag.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

/* The buffer holds the longest line and one more chunk, which can grow by half on its way from UTF-16. */
enum {
	CHUNK_BYTES = 64 * 1024,
	KEPT_LIMIT_BYTES = 2 * LINE_LIMIT_BYTES,
	BUFFER_BYTES = KEPT_LIMIT_BYTES + 2 * CHUNK_BYTES
};

static const struct {
	const char *magic, *problem;
} archives[] = {
	{"BZh", "it is compressed with bzip2; pipe it through bzcat"},
	{"\xFD"
	 "7zXZ",
	 "it is compressed with xz; pipe it through xzcat"},
	{"\x28\xB5\x2F\xFD", "it is compressed with zstd; pipe it through zstdcat"},
	{"\x04\x22\x4D\x18", "it is compressed with lz4; pipe it through lz4cat"},
	{"PK\x03\x04", "it is a zip archive; pipe it through unzip -p"},
};

struct text_file {
	gzFile stream;
	char *name;
	uint64_t lines;
	bool drained;
	GIConv utf16;       /* NULL unless the file begins with its mark */
	size_t chunk_bytes; /* read but not yet in the buffer */
	char chunk[CHUNK_BYTES];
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
	g_clear_pointer(&file->utf16, g_iconv_close);
	g_free(file->name);
	g_free(file);
}

static bool chunk_begins(const struct text_file *file, const char *magic)
{
	return file->chunk_bytes >= strlen(magic) && memcmp(file->chunk, magic, strlen(magic)) == 0;
}

/* These four return what is wrong with the file, or NULL. */
static const char *read_chunk(struct text_file *file)
{
	int count = gzread(file->stream, file->chunk + file->chunk_bytes, CHUNK_BYTES - file->chunk_bytes);
	int code = Z_OK;

	if (count > 0) {
		file->chunk_bytes += count;
		return NULL;
	}
	file->drained = true;
	gzerror(file->stream, &code);
	if (code == Z_OK)
		return NULL;
	return code == Z_ERRNO ? g_strerror(errno) : "its gzip data is damaged or cut short";
}

static const char *read_magic(struct text_file *file)
{
	for (size_t i = 0; i < G_N_ELEMENTS(archives); i++)
		if (chunk_begins(file, archives[i].magic))
			return archives[i].problem;
	if (!chunk_begins(file, "\xFF\xFE") && !chunk_begins(file, "\xFE\xFF"))
		return NULL;

	GIConv utf16 = g_iconv_open("UTF-8", "UTF-16");

	if (utf16 == (GIConv)-1)
		return "this system cannot convert UTF-16";
	file->utf16 = utf16;
	return NULL;
}

static const char *move_chunk(struct text_file *file)
{
	char *in = file->chunk, *out = file->buffer + file->end;
	size_t room_bytes = BUFFER_BYTES - file->end;

	if (!file->utf16) {
		memcpy(out, in, file->chunk_bytes);
		file->end += file->chunk_bytes;
		file->chunk_bytes = 0;
		return NULL;
	}
	/* EINVAL leaves a character that the next chunk completes. */
	if (g_iconv(file->utf16, &in, &file->chunk_bytes, &out, &room_bytes) == (size_t)-1 && errno != EINVAL)
		return "its UTF-16 text is damaged";
	memmove(file->chunk, in, file->chunk_bytes);
	file->end = out - file->buffer;
	return NULL;
}

static const char *refill(struct text_file *file)
{
	file->end -= file->start;
	memmove(file->buffer, file->buffer + file->start, file->end);
	file->start = 0;
	if (file->line_end)
		return read_chunk(file) ?: move_chunk(file);

	const char *problem = read_chunk(file) ?: read_magic(file) ?: move_chunk(file);

	/* A lone CR ends a line only in a file that starts with no LF; elsewhere it is a stray byte. */
	file->line_end =
		!memchr(file->buffer, '\n', file->end) && memchr(file->buffer, '\r', file->end) ? '\r' : '\n';
	return problem;
}

/* A log that is truncated while the server writes it begins with as many NULs as it once had bytes. */
static char *find_line_end(struct text_file *file)
{
	while (file->start < file->end && file->buffer[file->start] == '\0')
		file->start++;
	return memchr(file->buffer + file->start, file->line_end, file->end - file->start);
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

	while (!(newline = find_line_end(file)) && !file->drained) {
		if (file->end - file->start > KEPT_LIMIT_BYTES) {
			overflowed = true;
			file->start = file->end;
		}

		const char *problem = refill(file);

		if (problem) {
			set_read_error(error, file->name, problem);
			return false;
		}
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
