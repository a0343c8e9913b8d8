/* Sends requests to one server, by default as fast as it answers. */
#pragma once

#include "replay/http_server.h"
#include "replay/request.h"

struct http_options {
	int64_t connections; /* at once; at least 1 */
	int64_t timeout_s;   /* for one request, from connecting to the last byte; not 0 */
	int64_t rate_per_s;  /* 0 for no limit */
	int64_t duration_s;  /* after which no more is sent; 0 for no limit */
	bool forces_http2;
};

struct http_counts {
	uint64_t sent;
	uint64_t answered;    /* the rest were dropped by the server, or timed out without a status */
	uint64_t comparable;  /* sent with a status in the log */
	uint64_t matched;     /* answered with that status */
	uint64_t connections; /* opened */
	uint64_t as_http2;    /* answered in that version */
	uint64_t by_status[REQUEST_STATUS_LIMIT];
};

/* Hears the answer to each request, or its failure; see struct http_answer. */
struct http_listener {
	void (*hear)(void *context, const struct request *request, const GString *head, const GString *body);
	void *context;
};

/*
 * Sends each of `visits` (see visits.h) on a connection of its own, fills `counts` and closes every
 * connection. A request without an answer is only counted, since servers do drop some on purpose. It is a
 * failure when the server stops listening, has answered nothing by the first timeout or by the end, or later
 * is silent for two timeouts. The listener may be NULL.
 */
bool http_send(const struct http_server *server, const struct http_options *options, const GPtrArray *visits,
	       const struct http_listener *listener, struct http_counts *counts, GError **error);
