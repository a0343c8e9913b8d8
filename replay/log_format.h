/* A log format, written as for Apache's LogFormat and compiled to a matcher. */
#pragma once

#include <glib.h>

/* The fields that a replay uses. Any other directive is matched and passed over. */
enum log_field {
	LOG_FIELD_OTHER,
	LOG_FIELD_REQUEST,
	LOG_FIELD_STATUS,
	LOG_FIELD_SIZE,
	LOG_FIELD_REFERRER,
	LOG_FIELD_AGENT,
	LOG_FIELD_COUNT,
};

/* Part of a line, still escaped. `text` is NULL if the line lacks the field. */
struct log_span {
	char *text;
	size_t length;
};

enum log_match {
	LOG_MATCH_NONE,
	LOG_MATCH_CUT, /* the line fits the format, but ends inside its request */
	LOG_MATCH_FOUND,
};

struct log_format;

/* Fails unless the description has %r, and text between every two directives. */
struct log_format *log_format_new(const char *description, GError **error);
void log_format_free(struct log_format *format);

typedef struct log_format LogFormat;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LogFormat, log_format_free)

/*
 * A line matches if it fits as far as the end of its request; later fields are filled for as long as it
 * goes on fitting. So a format also reads its shorter forms, cut lines, and lines with extra fields.
 */
enum log_match log_format_match(const struct log_format *format, struct log_span line,
				struct log_span fields[LOG_FIELD_COUNT]);

/* Undoes Apache's and nginx's escapes in place, and puts a NUL behind the result. */
void log_span_unescape(struct log_span *span);
