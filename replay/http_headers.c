/*
 * A log keeps few of a request's headers, yet they choose the code that a server runs: compression,
 * negotiation, conditions, ranges. This rebuilds them as a browser would have sent them.
 */
#include "replay/http_headers.h"

#include <glib.h>
#include <inttypes.h>
#include <string.h>

enum { STATUS_PARTIAL = 206, STATUS_NOT_MODIFIED = 304, STATUS_BAD_RANGE = 416 };

#define ACCEPT_PAGE "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8"

static const struct {
	const char *suffixes[9];
	const char *accept;
} resource_kinds[] = {
	{{".png", ".jpg", ".jpeg", ".gif", ".ico", ".svg", ".webp", ".avif"},
	 "image/avif,image/webp,image/*,*/*;q=0.8"},
	{{".css"}, "text/css,*/*;q=0.1"},
	{{".js", ".mjs", ".json", ".woff", ".woff2", ".ttf"}, "*/*"},
};

static const char *accept_value(const char *target)
{
	g_autofree char *path = g_ascii_strdown(target, strcspn(target, "?#"));

	for (size_t i = 0; i < G_N_ELEMENTS(resource_kinds); i++)
		for (const char *const *suffix = resource_kinds[i].suffixes; *suffix; suffix++)
			if (g_str_has_suffix(path, *suffix))
				return resource_kinds[i].accept;
	return ACCEPT_PAGE;
}

/* NULL unless the status shows that a range was asked for. A log gives its length, but not its start. */
static char *range_value(const struct request *request)
{
	if (request->status == STATUS_BAD_RANGE)
		return g_strdup_printf("bytes=%" PRIu64 "-", UINT64_C(1) << 60);
	if (request->status != STATUS_PARTIAL)
		return NULL;
	if (request->size_bytes == 0)
		return g_strdup("bytes=0-");
	return g_strdup_printf("bytes=0-%" PRIu64, request->size_bytes - 1);
}

/* Logs keep no bodies, and servers refuse these methods without a length. */
static bool needs_length(const char *method)
{
	return g_strv_contains((const char *const[]){"POST", "PUT", "PATCH", NULL}, method);
}

static void add(struct curl_slist **headers, const char *name, const char *value)
{
	if (!value)
		return;

	g_autofree char *line = g_strconcat(name, ": ", value, NULL);

	*headers = curl_slist_append(*headers, line);
}

struct curl_slist *http_headers_new(const struct request *request)
{
	g_autofree char *range = range_value(request);
	struct curl_slist *headers = NULL;

	add(&headers, "User-Agent", request->agent);
	add(&headers, "Accept", accept_value(request->target));
	add(&headers, "Accept-Language", "en-US,en;q=0.5");
	/* A server that compresses ignores the range, so browsers ask for one or the other. */
	add(&headers, "Accept-Encoding", range ? "identity" : "gzip, deflate");
	add(&headers, "Referer", request->referrer);
	add(&headers, "Connection", "keep-alive");
	add(&headers, "Range", range);
	/*
	 * "*" matches whatever version the server has. No date would: nginx wants the file's exact time, and
	 * both it and Apache send the whole file if a date beside the tag fails.
	 */
	if (request->status == STATUS_NOT_MODIFIED)
		add(&headers, "If-None-Match", "*");
	if (needs_length(request->method))
		add(&headers, "Content-Length", "0");
	return headers;
}
