/*
 * The requests in a series of access logs. They are streamed, so a log of any size needs a few MiB at most.
 * Each line is matched by itself, so formats may be mixed.
 */
#pragma once

#include "replay/request.h"

#include <glib.h>

#define LOG_DEFAULT_METHODS "GET,HEAD,OPTIONS"

enum log_skip_cause {
	LOG_SKIP_BLANK,
	LOG_SKIP_TOO_LONG,
	LOG_SKIP_UNKNOWN_FORMAT,
	LOG_SKIP_DIRECTIVE,
	LOG_SKIP_MESSAGE,
	LOG_SKIP_CUT,
	LOG_SKIP_MALFORMED,
	LOG_SKIP_UNSAFE,
	LOG_SKIP_TUNNEL,
	LOG_SKIP_METHOD,
	LOG_SKIP_EARLY,
	LOG_SKIP_UNDATED,
	LOG_SKIP_CAUSE_COUNT,
};

struct log_skip {
	const char *key;    /* names the cause for programs */
	const char *reason; /* and for people */
	uint64_t lines;
	const char *example_file; /* of the first such line; lasts as long as the reader */
	uint64_t example_line;
};

/* Every line is a request or is skipped for one cause. */
struct log_counts {
	uint64_t lines;
	uint64_t requests;
	struct log_skip skips[LOG_SKIP_CAUSE_COUNT];
};

/* Everything here must outlive the reader. */
struct log_options {
	char **paths;       /* files or globs, ending with NULL; "-" means standard input */
	char **methods;     /* likewise, from log_methods_parse() */
	const char *format; /* the server's own LogFormat or log_format, tried first; or NULL */
	int64_t since_s;    /* earlier requests, and those with no time, are skipped; 0 for no limit */
};

struct log_reader;

/* Splits a list such as "GET,post" into upper-case methods, to be freed with g_strfreev(). */
char **log_methods_parse(const char *list, GError **error);

/*
 * Reads as far as the first request, so that a bad format, a missing file or a log without requests fails
 * before a server is started.
 * One file without requests among others only draws a warning: a log that was just rotated is empty.
 */
struct log_reader *log_reader_open(const struct log_options *options, GError **error);
void log_reader_free(struct log_reader *reader);

typedef struct log_reader LogReader;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LogReader, log_reader_free)

/* The request lasts until the next call. Returns NULL at the end, and also sets `error` on a failure. */
const struct request *log_reader_next(struct log_reader *reader, GError **error);

/* Of the lines read so far. */
const struct log_counts *log_reader_counts(const struct log_reader *reader);

/* One indented line for each cause that occurred, each beginning with a newline. The caller frees it. */
char *log_counts_describe_skips(const struct log_counts *counts);
