/* The one server that a replay talks to. */
#pragma once

#include <curl/curl.h>
#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

struct http_server {
	char *url;  /* owned; "scheme://host:port" */
	char *host; /* owned; an IPv6 address keeps its brackets */
	uint16_t port;
	bool is_loopback;
	struct curl_slist *route; /* for CURLOPT_CONNECT_TO */
};

/*
 * Takes an http or https URL with nothing but a host and a port. Without `allow_remote` the host must be
 * "localhost" or a loopback address. Looks no name up and makes no connection.
 */
struct http_server *http_server_new(const char *url, bool allow_remote, GError **error);
void http_server_free(struct http_server *server);

typedef struct http_server HttpServer;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(HttpServer, http_server_free)

/* Whether something accepts a TCP connection there within two seconds. Sends nothing. */
bool http_server_is_listening(const struct http_server *server);

/* A libcurl handle that reaches this server and no other. The caller cleans it up. */
CURL *http_server_new_handle(const struct http_server *server);

/* Has the handle ask for a virtual host (or NULL) in its TLS greeting, which servers hold against the Host
 * header. A remote server is always asked for by its own name, since its certificate is checked. */
void http_server_name_host(const struct http_server *server, CURL *handle, const char *host);
