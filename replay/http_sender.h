/* Sends requests to one server, as fast as it answers, over a few kept-alive connections. */
#pragma once

#include "replay/http_server.h"
#include "replay/request.h"

enum { HTTP_DEFAULT_CONNECTIONS = 4, HTTP_MOST_CONNECTIONS = 256, HTTP_DEFAULT_TIMEOUT_MS = 10000 };

struct http_options {
	unsigned connections; /* 1 to HTTP_MOST_CONNECTIONS; with 1, requests arrive in order */
	unsigned timeout_ms;  /* for one request, from connecting to the last byte; not 0 */
};

struct http_counts {
	uint64_t sent;
	uint64_t answered; /* the rest were dropped by the server, or timed out without a status */
	uint64_t matched;  /* answered with the status that the log shows */
	uint64_t by_status[REQUEST_STATUS_LIMIT];
};

/* Gives a request that lasts until the next call, or NULL at the end. Sets `error` on a failure. */
typedef const struct request *http_source(void *context, GError **error);

/*
 * Sends all that `source` gives, fills `counts` and closes every connection. A request without an answer
 * is only counted, since servers do drop some on purpose. It is a failure when the server stops listening,
 * has answered nothing by the first timeout or by the end, or later is silent for two timeouts.
 */
bool http_send(const struct http_server *server, const struct http_options *options, http_source *source,
	       void *context, struct http_counts *counts, GError **error);
