/* The headers that a logged request probably had. */
#pragma once

#include "replay/request.h"

#include <curl/curl.h>

/* What the sender knows beyond the log. */
struct http_context {
	uint64_t number;           /* of the request; it chooses among the ways that clients differ */
	const char *host;          /* the server's, without its port */
	const char *last_modified; /* of the target, from an earlier answer; or NULL */
};

/* Free with curl_slist_free_all(). */
struct curl_slist *http_headers_new(const struct request *request, const struct http_context *context);
