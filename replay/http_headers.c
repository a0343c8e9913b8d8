/*
 * A log keeps few of a request's headers, yet they choose the code that a server runs: compression,
 * negotiation, conditions, ranges. This rebuilds them as a browser would have sent them.
 */
#include "replay/http_headers.h"

#include "common/bytes.h"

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

/* Takes one of `count` choices out of `bits`. */
static unsigned choose(uint64_t *bits, unsigned count)
{
	unsigned choice = *bits % count;

	*bits /= count;
	return choice;
}

static const char *encoding_value(const struct request *request, bool has_range, uint64_t *bits)
{
	static const char *const usual[] = {"gzip, deflate, br", "gzip", "gzip, deflate", "gzip,deflate"};

	if (request->encodings)
		return *request->encodings ? request->encodings : NULL;
	/* A server that compresses ignores the range, so browsers ask for one or the other. */
	return has_range ? "identity" : usual[choose(bits, G_N_ELEMENTS(usual))];
}

/* "*" matches whatever version the server has. A date must be exact, so it comes from the server. */
static void add_condition(struct curl_slist **headers, const struct http_context *context, uint64_t *bits)
{
	if (context->last_modified && choose(bits, 4))
		add(headers, "If-Modified-Since", context->last_modified);
	else
		add(headers, "If-None-Match", "*");
}

/* Clients differ in which headers they send, in what order and in what spelling, and each way takes its
 * own path through a server's parser. Training on one way alone would leave the others' code cold. */
struct curl_slist *http_headers_new(const struct request *request, const struct http_context *context)
{

	uint64_t bits = hash_bytes(0, &context->number, sizeof context->number);
	bool is_terse = choose(&bits, 2), is_agent_first = choose(&bits, 2);
	g_autofree char *range = range_value(request);
	struct curl_slist *headers = NULL;

	/* Clients leave the port out where it is the usual one. */
	add(&headers, "Host", request->host ?: choose(&bits, 4) ? context->host : NULL);
	add(&headers, "User-Agent", is_agent_first ? request->agent : NULL);
	add(&headers, "Accept", is_terse ? "*/*" : accept_value(request->target));
	add(&headers, "Accept-Language", is_terse ? NULL : "en-US,en;q=0.5");
	add(&headers, "Accept-Encoding", encoding_value(request, range, &bits));
	add(&headers, "Referer", request->referrer);
	add(&headers, "User-Agent", is_agent_first ? NULL : request->agent);
	add(&headers, "Connection", is_terse || request->version != REQUEST_HTTP_1_1 ? NULL : "keep-alive");
	add(&headers, "Range", range);
	if (request->status == STATUS_NOT_MODIFIED)
		add_condition(&headers, context, &bits);
	if (needs_length(request->method))
		add(&headers, "Content-Length", "0");
	return headers;
}
