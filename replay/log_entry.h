/* What one line of a log says, whatever its format, and the names that servers give to its fields. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum log_field {
	LOG_FIELD_OTHER,
	LOG_FIELD_REQUEST, /* the whole request line */
	LOG_FIELD_METHOD,
	LOG_FIELD_TARGET, /* as the client sent it */
	LOG_FIELD_PATH,   /* may be decoded, and may lack its query */
	LOG_FIELD_QUERY,
	LOG_FIELD_VERSION,
	LOG_FIELD_STATUS,
	LOG_FIELD_SIZE,
	LOG_FIELD_REFERRER,
	LOG_FIELD_AGENT,
	LOG_FIELD_HOST,
	LOG_FIELD_ENCODINGS,
	LOG_FIELD_CLIENT,
	LOG_FIELD_DATE,
	LOG_FIELD_TIME,
	LOG_FIELD_MESSAGE, /* in JSON: a server's remark, or a whole line that a collector has wrapped */
	LOG_FIELD_LEVEL,
	LOG_FIELD_LOGGER,
	LOG_FIELD_FOREIGN, /* a JSON object whose keys do not describe the client's request */
	LOG_FIELD_COUNT,
};

/* How a server writes its values. */
enum log_dialect {
	LOG_DIALECT_BACKSLASH,  /* the escapes of Apache, nginx and JSON, which do not conflict */
	LOG_DIALECT_RAW,        /* nginx's escape=none */
	LOG_DIALECT_AWS,        /* backslashes; an absolute target names the virtual host */
	LOG_DIALECT_HAPROXY,    /* #HH */
	LOG_DIALECT_W3C,        /* '+' for a space in the agent */
	LOG_DIALECT_CLOUDFRONT, /* %HH, on top of the client's own */
};

/* Part of a line, still escaped. `text` is NULL if the line lacks the field. */
struct log_span {
	const char *text;
	size_t length;
};

struct log_name {
	enum log_field field;
	unsigned rank; /* of two names for one field, the lower is the better source */
};

struct log_entry {
	struct log_span fields[LOG_FIELD_COUNT];
	unsigned char ranks[LOG_FIELD_COUNT];
	enum log_dialect dialect;
};

/* What a line is. Of two readings, the later in this list tells more. */
enum log_match {
	LOG_MATCH_NONE,
	LOG_MATCH_DIRECTIVE,
	LOG_MATCH_MESSAGE, /* the server wrote it, but not to record a request */
	LOG_MATCH_CUT,     /* it fits a format, but ends inside its request */
	LOG_MATCH_FOUND,
};

/*
 * Looks up `scope` and `name` joined, as "http" and "User-Agent". Case and punctuation do not count, except
 * in an Apache directive such as "%h". An unknown name gives LOG_FIELD_OTHER.
 */
struct log_name log_name_find(struct log_span scope, struct log_span name);

/* Keeps the value unless the entry has a better one. */
void log_entry_offer(struct log_entry *entry, struct log_name name, struct log_span value);

struct log_span log_span_of(const char *text);
bool log_span_has_prefix(struct log_span span, const char *prefix);
bool log_span_contains(struct log_span span, const char *text);

/* False for a missing field, an empty one, and the "-" that stands for one. */
bool log_span_has_value(struct log_span span);

/* The first '"' that no backslash hides, or `end`. */
const char *log_find_quote(const char *start, const char *end);
