/* A request as a log recorded it, and the checks that make logged text safe to send. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A status has three digits. */
enum { REQUEST_STATUS_LIMIT = 1000 };

enum request_version { REQUEST_HTTP_1_1, REQUEST_HTTP_1_0, REQUEST_HTTP_2 /* or later */ };

/* The strings are borrowed from whoever made the request. None holds a control byte. */
struct request {
	const char *method;   /* an HTTP token */
	const char *target;   /* starts with '/', or is the "*" of OPTIONS; holds no space */
	const char *referrer; /* NULL if the log has none */
	const char *agent;    /* likewise */
	const char *host; /* the virtual host, in letters, digits, '.', '-' and '_', with no port; or NULL */
	const char
		*encodings; /* Accept-Encoding: "" if the client sent none, NULL if the log does not tell */
	enum request_version version; /* 1.1 if the log has none */
	unsigned status;              /* 0 if the log has none */
	uint64_t size_bytes;          /* of the response; 0 if the log has none */
	uint64_t client;              /* a hash of the client's address; 0 if the log has none */
	int64_t time_s;               /* since 1970; 0 if the log has none */
	uint64_t line;                /* its number in its file */
};

enum request_verdict {
	REQUEST_VALID,
	REQUEST_MALFORMED,
	REQUEST_UNSAFE, /* a control byte could end the request line and begin a header */
	REQUEST_TUNNEL, /* CONNECT asks the server to reach another host */
};

/*
 * Sets the method, target and version from "GET /a HTTP/1.1", which it cuts up in place. The line is
 * unescaped, and line[length] is NUL. An absolute target loses its scheme and host, so that a proxy cannot
 * forward it.
 */
enum request_verdict request_parse_line(struct request *request, char *line, size_t length);

bool request_is_method(const char *text);

/* Returns the text if it can be sent as a header's value, or NULL if it is empty, "-" or unsafe. */
const char *request_header_value(const char *text, size_t length);
