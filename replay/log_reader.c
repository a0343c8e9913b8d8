/* Turns the lines of access logs into requests, and accounts for every line that gives none. */
#include "replay/log_reader.h"

#include "common/diag.h"
#include "common/text_file.h"
#include "replay/log_parser.h"
#include "replay/log_paths.h"
#include "replay/log_request.h"

#include <inttypes.h>

#define EXAMPLE_LINE "192.0.2.7 - - [03/Mar/2026:09:15:02 +0100] \"GET /index.html HTTP/1.1\" 200 512"

static const struct log_counts no_counts = {
	.skips =
		{
			[LOG_SKIP_BLANK] = {.key = "blank", .reason = "blank"},
			[LOG_SKIP_TOO_LONG] = {.key = "too_long", .reason = "longer than 64 KiB"},
			[LOG_SKIP_UNKNOWN_FORMAT] = {.key = "unknown_format",
						     .reason = "not in a known format"},
			[LOG_SKIP_DIRECTIVE] = {.key = "directive",
						.reason = "with a W3C directive or a comment"},
			[LOG_SKIP_MESSAGE] = {.key = "message",
					      .reason = "with a server's message, not a request"},
			[LOG_SKIP_CUT] = {.key = "cut", .reason = "cut short inside the request"},
			[LOG_SKIP_MALFORMED] = {.key = "malformed", .reason = "without a valid HTTP request"},
			[LOG_SKIP_UNSAFE] = {.key = "unsafe", .reason = "with a control byte in the request"},
			[LOG_SKIP_TUNNEL] = {.key = "tunnel", .reason = "with CONNECT, which is never sent"},
			[LOG_SKIP_METHOD] = {.key = "method",
					     .reason = "with a method that --methods does not name"},
			[LOG_SKIP_EARLY] = {.key = "early", .reason = "older than --since allows"},
			[LOG_SKIP_UNDATED] = {.key = "undated",
					      .reason = "with no time to hold against --since"},
		},
};
G_STATIC_ASSERT(LINE_LIMIT_BYTES == 64 * 1024);

struct log_reader {
	char **paths;
	char *const *path; /* of the file being read, or the one to open next */
	char *const *methods;
	int64_t since_s;
	struct log_parser *parser;
	struct text_file *file; /* NULL between files */
	bool file_has_request;
	GPtrArray *barren_files; /* names of files without requests, not yet warned of */
	struct text_line line;
	struct log_request made;
	bool request_waiting; /* read ahead by log_reader_open() */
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
	/* An old file is no surprise under --since. */
	reader->file_has_request |= cause == LOG_SKIP_EARLY;
	return false;
}

static bool take_request(struct log_reader *reader, const struct log_entry *entry)
{
	struct request *request = &reader->made.request;

	switch (log_request_fill(&reader->made, entry)) {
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
	if (request->time_s < reader->since_s)
		return skip_line(reader, request->time_s > 0 ? LOG_SKIP_EARLY : LOG_SKIP_UNDATED);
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
	static const enum log_skip_cause causes[] = {
		[LOG_MATCH_NONE] = LOG_SKIP_UNKNOWN_FORMAT,
		[LOG_MATCH_DIRECTIVE] = LOG_SKIP_DIRECTIVE,
		[LOG_MATCH_MESSAGE] = LOG_SKIP_MESSAGE,
		[LOG_MATCH_CUT] = LOG_SKIP_CUT,
	};
	struct log_span line = {reader->line.text, reader->line.length};
	struct log_entry entry;

	if (reader->line.too_long)
		return skip_line(reader, LOG_SKIP_TOO_LONG);
	if (is_blank(&reader->line))
		return skip_line(reader, LOG_SKIP_BLANK);

	enum log_match match = log_parser_read(reader->parser, line, &entry);

	return match == LOG_MATCH_FOUND ? take_request(reader, &entry) : skip_line(reader, causes[match]);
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
	log_parser_end_file(reader->parser);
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
	return found ? &reader->made.request : NULL;
}

static const char *advise(const struct log_counts *counts, const struct log_options *options)
{
	if (counts->skips[LOG_SKIP_EARLY].lines > 0)
		return "--since removed every request; give an earlier time, or leave it out";
	if (counts->skips[LOG_SKIP_UNDATED].lines > 0)
		return "--since removed every request, as none has a time that can be read; leave it out";
	if (counts->skips[LOG_SKIP_METHOD].lines > 0)
		return "name the log's methods with --methods, if they are safe to send";
	if (options->format)
		return "expected lines in the format that --log-format gives, or lines such as\n "
		       " " EXAMPLE_LINE;
	return "expected an access log in the common, combined, JSON, W3C, AWS or HAProxy format, "
	       "with lines such as\n  " EXAMPLE_LINE
	       "\nfor another format, give the server's LogFormat or log_format with --log-format";
}

static void set_no_requests_error(const struct log_reader *reader, const struct log_options *options,
				  GError **error)
{
	g_autofree char *skips = log_counts_describe_skips(&reader->counts);

	g_set_error(error, SLICER_ERROR, 0, "no requests to replay in '%s'%s:%s\n%s",
		    text_file_name(reader->paths[0]), reader->paths[1] ? " or the other logs" : "",
		    reader->counts.lines > 0 ? skips : " the log is empty", advise(&reader->counts, options));
}

struct log_reader *log_reader_open(const struct log_options *options, GError **error)
{
	g_autoptr(LogReader) reader = g_new0(struct log_reader, 1);

	g_assert(options->paths[0]);
	reader->methods = options->methods;
	reader->since_s = options->since_s;
	reader->counts = no_counts;
	reader->barren_files = g_ptr_array_new();
	log_request_init(&reader->made);
	reader->parser = log_parser_new(options->format, error);
	reader->paths = reader->parser ? log_paths_expand(options->paths, error) : NULL;
	if (!reader->paths)
		return NULL;

	reader->path = reader->paths;
	reader->request_waiting = advance(reader, error);
	if (reader->request_waiting)
		return g_steal_pointer(&reader);
	if (!*reader->path)
		set_no_requests_error(reader, options, error);
	return NULL;
}

void log_reader_free(struct log_reader *reader)
{
	g_clear_pointer(&reader->file, text_file_close);
	g_clear_pointer(&reader->parser, log_parser_free);
	g_strfreev(reader->paths);
	log_request_clear(&reader->made);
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
