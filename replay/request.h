/* A request as a log recorded it, and the checks that make logged text safe to send. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A status has three digits. */
enum { REQUEST_STATUS_LIMIT = 1000 };

/* The strings are borrowed from whoever made the request. None holds a control byte. */
struct request {
	const char *method;   /* an HTTP token */
	const char *target;   /* starts with '/', or is the "*" of OPTIONS; holds no space */
	const char *referrer; /* NULL if the log has none */
	const char *agent;    /* likewise */
	unsigned status;      /* 0 if the log has none */
	uint64_t size_bytes;  /* of the response; 0 if the log has none */
};

enum request_verdict {
	REQUEST_VALID,
	REQUEST_MALFORMED,
	REQUEST_UNSAFE, /* a control byte could end the request line and begin a header */
	REQUEST_TUNNEL, /* CONNECT asks the server to reach another host */
};

/*
 * Sets the method and target from "GET /a HTTP/1.1", which it cuts up in place. The line is unescaped, and
 * line[length] is NUL. An absolute target loses its scheme and host, so that a proxy cannot forward it.
 */
enum request_verdict request_parse_line(struct request *request, char *line, size_t length);

bool request_is_method(const char *text);

/* Returns the text if it can be sent as a header's value, or NULL if it is empty, "-" or unsafe. */
const char *request_header_value(const char *text, size_t length);
