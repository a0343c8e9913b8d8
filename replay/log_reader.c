/* Turns the lines of access logs into requests, and accounts for every line that gives none. */
#include "replay/log_reader.h"

#include "common/diag.h"
#include "common/each.h"
#include "common/text_file.h"
#include "replay/log_format.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#define COMBINED "%h %l %u %t \"%r\" %>s %b \"%{Referer}i\" \"%{User-Agent}i\""
#define EXAMPLE_LINE "192.0.2.7 - - [03/Mar/2026:09:15:02 +0100] \"GET /index.html HTTP/1.1\" 200 512"

/*
 * The first that matches a line wins. The common format is the start of the combined one, which is also
 * nginx's default, and %v takes in a port.
 */
static const char *const known_formats[] = {
	"%v " COMBINED,
	COMBINED,
};

static const struct log_counts no_counts = {
	.skips =
		{
			[LOG_SKIP_BLANK] = {.key = "blank", .reason = "blank"},
			[LOG_SKIP_TOO_LONG] = {.key = "too_long", .reason = "longer than 64 KiB"},
			[LOG_SKIP_UNKNOWN_FORMAT] = {.key = "unknown_format",
						     .reason = "not in a known format"},
			[LOG_SKIP_CUT] = {.key = "cut", .reason = "cut short inside the request"},
			[LOG_SKIP_MALFORMED] = {.key = "malformed", .reason = "without a valid HTTP request"},
			[LOG_SKIP_UNSAFE] = {.key = "unsafe", .reason = "with a control byte in the request"},
			[LOG_SKIP_TUNNEL] = {.key = "tunnel", .reason = "with CONNECT, which is never sent"},
			[LOG_SKIP_METHOD] = {.key = "method",
					     .reason = "with a method that --methods does not name"},
		},
};
G_STATIC_ASSERT(LINE_LIMIT_BYTES == 64 * 1024);

struct log_reader {
	char *const *path; /* of the file being read, or the one to open next */
	char *const *methods;
	GPtrArray *formats;
	struct text_file *file; /* NULL between files */
	bool file_has_request;
	GPtrArray *barren_files; /* names of files without requests, not yet warned of */
	struct text_line line;
	struct request request; /* points into the line */
	bool request_waiting;   /* read ahead by log_reader_open() */
	struct log_counts counts;
};

char **log_methods_parse(const char *list, GError **error)
{
	g_autofree char *upper = g_ascii_strup(list, -1);
	g_auto(GStrv) methods = g_strsplit(upper, ",", -1);
	bool valid = methods[0] != NULL;

	for (char **method = methods; *method; method++)
		valid &= request_is_method(g_strstrip(*method));
	if (!valid) {
		g_set_error(error, SLICER_ERROR, 0, "'%s' is not a list of methods, such as GET,HEAD,POST",
			    list);
		return NULL;
	}
	return g_steal_pointer(&methods);
}

/* Returns false, for the caller to pass on. */
static bool skip_line(struct log_reader *reader, enum log_skip_cause cause)
{
	struct log_skip *skip = &reader->counts.skips[cause];

	if (skip->lines++ == 0) {
		skip->example_file = text_file_name(*reader->path);
		skip->example_line = reader->line.number;
	}
	return false;
}

static enum log_match match_line(const struct log_reader *reader, struct log_span fields[LOG_FIELD_COUNT])
{
	struct log_span line = {reader->line.text, reader->line.length};
	enum log_match best = LOG_MATCH_NONE;

	FOR_EACH_POINTER (struct log_format, format, reader->formats) {
		enum log_match match = log_format_match(format, line, fields);

		if (match == LOG_MATCH_FOUND)
			return match;
		best = MAX(best, match);
	}
	return best;
}

/* Returns 0 unless the field is a number in the range. */
static uint64_t read_number(struct log_span *field, uint64_t least, uint64_t most)
{
	guint64 number = 0;

	log_span_unescape(field);
	if (field->text)
		g_ascii_string_to_unsigned(field->text, 10, least, most, &number, NULL);
	return number;
}

static const char *read_header(struct log_span *field)
{
	log_span_unescape(field);
	return request_header_value(field->text, field->length);
}

static bool read_fields(struct log_reader *reader, struct log_span fields[LOG_FIELD_COUNT])
{
	struct request *request = &reader->request;
	struct log_span *request_line = &fields[LOG_FIELD_REQUEST];

	log_span_unescape(request_line);
	switch (request_parse_line(request, request_line->text, request_line->length)) {
	case REQUEST_MALFORMED:
		return skip_line(reader, LOG_SKIP_MALFORMED);
	case REQUEST_UNSAFE:
		return skip_line(reader, LOG_SKIP_UNSAFE);
	case REQUEST_TUNNEL:
		return skip_line(reader, LOG_SKIP_TUNNEL);
	case REQUEST_VALID:
		break;
	}
	if (!g_strv_contains((const char *const *)reader->methods, request->method))
		return skip_line(reader, LOG_SKIP_METHOD);
	request->status = read_number(&fields[LOG_FIELD_STATUS], 100, REQUEST_STATUS_LIMIT - 1);
	request->size_bytes = read_number(&fields[LOG_FIELD_SIZE], 0, INT64_MAX);
	request->referrer = read_header(&fields[LOG_FIELD_REFERRER]);
	request->agent = read_header(&fields[LOG_FIELD_AGENT]);
	request->line = reader->line.number;
	return true;
}

static bool is_blank(const struct text_line *line)
{
	for (size_t i = 0; i < line->length; i++)
		if (!g_ascii_isspace(line->text[i]))
			return false;
	return true;
}

/* Makes the current line the current request, or counts it as skipped. */
static bool parse_line(struct log_reader *reader)
{
	struct log_span fields[LOG_FIELD_COUNT];

	if (reader->line.too_long)
		return skip_line(reader, LOG_SKIP_TOO_LONG);
	if (is_blank(&reader->line))
		return skip_line(reader, LOG_SKIP_BLANK);

	enum log_match match = match_line(reader, fields);

	if (match != LOG_MATCH_FOUND)
		return skip_line(reader, match == LOG_MATCH_CUT ? LOG_SKIP_CUT : LOG_SKIP_UNKNOWN_FORMAT);
	return read_fields(reader, fields);
}

static bool next_in_file(struct log_reader *reader, GError **error)
{
	while (text_file_read_line(reader->file, &reader->line, error)) {
		reader->counts.lines++;
		if (parse_line(reader)) {
			reader->counts.requests++;
			reader->file_has_request = true;
			return true;
		}
	}
	return false;
}

static void finish_file(struct log_reader *reader)
{
	if (!reader->file_has_request)
		g_ptr_array_add(reader->barren_files, (char *)text_file_name(*reader->path));
	g_clear_pointer(&reader->file, text_file_close);
	reader->file_has_request = false;
	reader->path++;
}

static bool advance(struct log_reader *reader, GError **error)
{
	GError *failure = NULL;

	for (; *reader->path; finish_file(reader)) {
		if (!reader->file)
			reader->file = text_file_open(*reader->path, &failure);
		if (reader->file && next_in_file(reader, &failure))
			return true;
		if (failure) {
			g_propagate_error(error, failure);
			break;
		}
	}
	return false;
}

const struct request *log_reader_next(struct log_reader *reader, GError **error)
{
	bool found = reader->request_waiting || advance(reader, error);

	reader->request_waiting = false;
	while (reader->barren_files->len > 0)
		warn("'%s' holds no requests to replay",
		     (char *)g_ptr_array_steal_index(reader->barren_files, 0));
	return found ? &reader->request : NULL;
}

/* Opening is no test, since it would use up a named pipe. */
static bool check_readable(char *const *paths, GError **error)
{
	for (; *paths; paths++) {
		if (!g_str_equal(*paths, "-") && access(*paths, R_OK) != 0) {
			g_set_error(error, SLICER_ERROR, 0, "cannot read '%s': %s", *paths,
				    g_strerror(errno));
			return false;
		}
	}
	return true;
}

static void set_no_requests_error(const struct log_reader *reader, char *const *paths, GError **error)
{
	g_autofree char *skips = log_counts_describe_skips(&reader->counts);

	g_set_error(error, SLICER_ERROR, 0,
		    "no requests to replay in '%s'%s:%s\n"
		    "expected an access log in the common or combined format, with lines such as\n  %s",
		    text_file_name(paths[0]), paths[1] ? " or the other logs" : "",
		    reader->counts.lines > 0 ? skips : " the log is empty", EXAMPLE_LINE);
}

struct log_reader *log_reader_open(const struct log_options *options, GError **error)
{
	char *const *paths = options->paths;

	g_assert(paths[0]);
	if (!check_readable(paths, error))
		return NULL;

	g_autoptr(LogReader) reader = g_new0(struct log_reader, 1);

	reader->path = paths;
	reader->methods = options->methods;
	reader->counts = no_counts;
	reader->barren_files = g_ptr_array_new();
	reader->formats = g_ptr_array_new_with_free_func((GDestroyNotify)log_format_free);
	for (size_t i = 0; i < G_N_ELEMENTS(known_formats); i++)
		g_ptr_array_add(reader->formats, log_format_new(known_formats[i], NULL));

	reader->request_waiting = advance(reader, error);
	if (reader->request_waiting)
		return g_steal_pointer(&reader);
	if (!*reader->path)
		set_no_requests_error(reader, paths, error);
	return NULL;
}

void log_reader_free(struct log_reader *reader)
{
	g_clear_pointer(&reader->file, text_file_close);
	g_ptr_array_unref(reader->formats);
	g_ptr_array_unref(reader->barren_files);
	g_free(reader);
}

const struct log_counts *log_reader_counts(const struct log_reader *reader)
{
	return &reader->counts;
}

char *log_counts_describe_skips(const struct log_counts *counts)
{
	GString *text = g_string_new("");

	for (const struct log_skip *skip = counts->skips; skip < counts->skips + LOG_SKIP_CAUSE_COUNT; skip++)
		if (skip->lines > 0)
			g_string_append_printf(text, "\n  %" PRIu64 " %s (first at %s:%" PRIu64 ")",
					       skip->lines, skip->reason, skip->example_file,
					       skip->example_line);
	return g_string_free(text, FALSE);
}
