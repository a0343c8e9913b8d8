/* Decides where traffic may go. A log replayed by mistake against a live site would be a flood. */
#include "replay/http_server.h"

#include "common/diag.h"

#include <gio/gio.h>
#include <string.h>

enum { PROBE_TIMEOUT_MS = 2000 };

G_DEFINE_AUTOPTR_CLEANUP_FUNC(CURLU, curl_url_cleanup)

/* NULL if the URL has no such part. The caller frees it. */
static char *url_part(CURLU *url, CURLUPart which)
{
	char *part = NULL;

	curl_url_get(url, which, &part, CURLU_DEFAULT_PORT);

	char *copy = g_strdup(part);

	curl_free(part);
	return copy;
}

static bool url_part_is(CURLU *url, CURLUPart which, const char *expected)
{
	g_autofree char *part = url_part(url, which);

	return g_strcmp0(part, expected) == 0;
}

static bool names_only_a_server(CURLU *url)
{
	return (url_part_is(url, CURLUPART_SCHEME, "http") || url_part_is(url, CURLUPART_SCHEME, "https")) &&
	       url_part_is(url, CURLUPART_USER, NULL) && !url_part_is(url, CURLUPART_PORT, "0") &&
	       url_part_is(url, CURLUPART_PATH, "/") && url_part_is(url, CURLUPART_QUERY, NULL);
}

/* libcurl maps "localhost" to loopback itself, whatever a name server says. */
static bool is_loopback(const char *host)
{
	g_autofree char *bare = *host == '[' ? g_strndup(host + 1, strlen(host) - 2) : g_strdup(host);
	g_autoptr(GInetAddress) address = g_inet_address_new_from_string(bare);

	return address ? g_inet_address_get_is_loopback(address) : g_ascii_strcasecmp(host, "localhost") == 0;
}

struct http_server *http_server_new(const char *url, bool allow_remote, GError **error)
{
	/* The parser that connects is the parser that checks, so the two cannot see different hosts. */
	g_autoptr(CURLU) parsed = curl_url();

	if (curl_url_set(parsed, CURLUPART_URL, url, 0) != CURLUE_OK || !names_only_a_server(parsed)) {
		g_set_error(error, SLICER_ERROR, 0,
			    "cannot use the URL '%s': expected http://HOST[:PORT] or https://HOST[:PORT]",
			    url);
		return NULL;
	}

	g_autofree char *scheme = url_part(parsed, CURLUPART_SCHEME);
	g_autofree char *host = url_part(parsed, CURLUPART_HOST);
	g_autofree char *port = url_part(parsed, CURLUPART_PORT);

	if (!allow_remote && !is_loopback(host)) {
		g_set_error(
			error, SLICER_ERROR, 0,
			"'%s' is not a loopback address; pass --allow-remote to send the log's traffic there",
			host);
		return NULL;
	}

	struct http_server *server = g_new(struct http_server, 1);

	server->url = g_strdup_printf("%s://%s:%s", scheme, host, port);
	server->is_loopback = is_loopback(host);
	server->host = g_steal_pointer(&host);
	server->port = g_ascii_strtoull(port, NULL, 10);

	g_autofree char *route = g_strdup_printf("::%s:%s", server->host, port);

	server->route = curl_slist_append(NULL, route);
	return server;
}

void http_server_free(struct http_server *server)
{
	curl_slist_free_all(server->route);
	g_free(server->url);
	g_free(server->host);
	g_free(server);
}

CURL *http_server_new_handle(const struct http_server *server)
{
	CURL *handle = curl_easy_init();

	if (!handle)
		die("cannot start libcurl");
	curl_easy_setopt(handle, CURLOPT_URL, server->url);
	/* Otherwise http_proxy in the environment diverts even loopback requests. */
	curl_easy_setopt(handle, CURLOPT_PROXY, "");
	curl_easy_setopt(handle, CURLOPT_FOLLOWLOCATION, 0L);
	/* Otherwise every step of a transfer costs three calls of sigaction(). */
	curl_easy_setopt(handle, CURLOPT_NOSIGNAL, 1L);
	/* Whatever host a URL names, the connection goes here. */
	curl_easy_setopt(handle, CURLOPT_CONNECT_TO, server->route);
	/* A scratch server's certificate is self-signed or the live site's, and nobody is between us. */
	curl_easy_setopt(handle, CURLOPT_SSL_VERIFYPEER, (long)!server->is_loopback);
	curl_easy_setopt(handle, CURLOPT_SSL_VERIFYHOST, server->is_loopback ? 0L : 2L);
	return handle;
}

void http_server_name_host(const struct http_server *server, CURL *handle, const char *host)
{
	if (!server->is_loopback || !g_str_has_prefix(server->url, "https:"))
		return;

	g_autofree char *url = g_strdup_printf("https://%s:%u", host ? host : server->host, server->port);

	curl_easy_setopt(handle, CURLOPT_URL, url);
}

bool http_server_is_listening(const struct http_server *server)
{
	/* Plain http, so that no TLS handshake is tried. */
	g_autofree char *url = g_strdup_printf("http://%s:%u", server->host, server->port);
	CURL *handle = http_server_new_handle(server);

	curl_easy_setopt(handle, CURLOPT_URL, url);
	curl_easy_setopt(handle, CURLOPT_CONNECT_ONLY, 1L);
	curl_easy_setopt(handle, CURLOPT_CONNECTTIMEOUT_MS, (long)PROBE_TIMEOUT_MS);

	bool listening = curl_easy_perform(handle) == CURLE_OK;

	curl_easy_cleanup(handle);
	return listening;
}
