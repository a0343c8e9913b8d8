/*
 * Each client holds one connection, and takes the next request when its last is answered.
 *
 * A single-process server, such as `httpd -X`, serves one connection until it closes while the others wait.
 * So no connection is left idle, which would stall the rest for the server's keep-alive timeout, and none
 * is kept so long that those behind it time out.
 */
#include "replay/http_sender.h"

#include "common/bytes.h"
#include "common/diag.h"
#include "replay/http_headers.h"

#include <inttypes.h>

enum {
	REQUESTS_PER_CONNECTION = 100, /* so that a profile also sees connections open and close */
	SILENT_TIMEOUTS = 2,
	POLL_MS = 100,
	REMEMBERED_DATES = 1 << 16,
	US_PER_MS = 1000,
};

struct client {
	CURL *handle;
	CURLSH *pool; /* a pool of its own is the only way to close one chosen connection */
	struct curl_slist *headers;
	unsigned logged_status;
	uint64_t target_hash;
	unsigned connection_requests;
	int64_t connection_start_us; /* of its first answer: until then it may have been waiting its turn */
};

struct sender {
	const struct http_server *server;
	const struct http_options *options;
	http_source *source;
	void *context;
	struct http_counts *counts;
	CURLM *multi;
	GHashTable *dates; /* the hash of a target -> its Last-Modified header */
	unsigned busy_clients;
	bool source_ended;
	unsigned timeouts_in_a_row;
	CURLcode last_failure;
	GError *error;
};

/* NOLINTNEXTLINE(readability-non-const-parameter): libcurl sets the signature. */
static size_t discard_body(char *data, size_t size, size_t count, void *context)
{
	return size * count;
}

static void client_open(struct client *client, const struct sender *sender)
{
	client->pool = curl_share_init();
	curl_share_setopt(client->pool, CURLSHOPT_SHARE, CURL_LOCK_DATA_CONNECT);
	client->handle = http_server_new_handle(sender->server);
	curl_easy_setopt(client->handle, CURLOPT_SHARE, client->pool);
	curl_easy_setopt(client->handle, CURLOPT_PRIVATE, client);
	curl_easy_setopt(client->handle, CURLOPT_HTTP_VERSION, (long)CURL_HTTP_VERSION_1_1);
	curl_easy_setopt(client->handle, CURLOPT_TIMEOUT_MS, (long)sender->options->timeout_ms);
	curl_easy_setopt(client->handle, CURLOPT_WRITEFUNCTION, discard_body);
}

static void client_close(struct client *client, const struct sender *sender)
{
	if (!client->handle)
		return;
	curl_multi_remove_handle(sender->multi, client->handle);
	curl_easy_cleanup(client->handle);
	curl_share_cleanup(client->pool);
	curl_slist_free_all(client->headers);
	*client = (struct client){0};
}

/* Counts a request on the client's connection, and tells whether it should be the last there. */
static bool client_ends_turn(struct client *client, const struct http_options *options)
{
	/* If every connection takes a turn, the last in line still has half its timeout left. */
	int64_t turn_us = (int64_t)options->timeout_ms * US_PER_MS / (2 * options->connections);
	int64_t now_us = g_get_monotonic_time();

	if (++client->connection_requests <= 2)
		client->connection_start_us = now_us;
	if (client->connection_requests < REQUESTS_PER_CONNECTION &&
	    now_us - client->connection_start_us < turn_us)
		return false;
	client->connection_requests = 0;
	return true;
}

static void client_prepare(struct client *client, const struct sender *sender, const struct request *request,
			   bool last_on_connection)
{
	client->target_hash = hash_text(0, request->target);

	struct http_context context = {sender->counts->sent, sender->server->host,
				       g_hash_table_lookup(sender->dates, (void *)client->target_hash)};

	curl_slist_free_all(client->headers);
	client->headers = http_headers_new(request, &context);
	client->logged_status = request->status;
	curl_easy_setopt(client->handle, CURLOPT_HTTPHEADER, client->headers);
	/* In the URL a target would be normalized, and could name another host. */
	curl_easy_setopt(client->handle, CURLOPT_REQUEST_TARGET, request->target);
	curl_easy_setopt(client->handle, CURLOPT_CUSTOMREQUEST, request->method);
	curl_easy_setopt(client->handle, CURLOPT_NOBODY, (long)g_str_equal(request->method, "HEAD"));
	curl_easy_setopt(client->handle, CURLOPT_FORBID_REUSE, (long)last_on_connection);
}

/* Gives the client the next request, or closes it if there is none. */
static void send_next(struct sender *sender, struct client *client)
{
	const struct request *request = NULL;

	if (!sender->source_ended && !sender->error)
		request = sender->source(sender->context, &sender->error);
	if (!request) {
		sender->source_ended = true;
		client_close(client, sender);
		return;
	}
	if (!client->handle)
		client_open(client, sender);
	client_prepare(client, sender, request, client_ends_turn(client, sender->options));
	curl_multi_add_handle(sender->multi, client->handle);
	sender->busy_clients++;
	sender->counts->sent++;
}

static void give_up(struct sender *sender, const char *reason)
{
	if (sender->counts->answered == 0)
		g_set_error(&sender->error, SLICER_ERROR, 0, "no answer from the server at %s: %s",
			    sender->server->url, reason);
	else
		g_set_error(&sender->error, SLICER_ERROR, 0,
			    "the server at %s stopped answering after %" PRIu64 " of the requests: %s",
			    sender->server->url, sender->counts->answered, reason);
}

static void check_listening(struct sender *sender)
{
	if (!http_server_is_listening(sender->server))
		give_up(sender, "nothing is listening there");
}

/* Tells one lost request from a lost server. */
static void note_failure(struct sender *sender, CURLcode result)
{
	unsigned patience = sender->counts->answered > 0 ? SILENT_TIMEOUTS * sender->options->connections : 1;

	sender->last_failure = result;
	if (result == CURLE_OPERATION_TIMEDOUT && ++sender->timeouts_in_a_row >= patience)
		give_up(sender, "requests time out; if it is only slow, raise --timeout");
	else if (result == CURLE_SSL_CONNECT_ERROR || result == CURLE_PEER_FAILED_VERIFICATION)
		give_up(sender, curl_easy_strerror(result));
	else
		check_listening(sender);
}

static void remember_date(struct sender *sender, const struct client *client)
{
	struct curl_header *date = NULL;

	if (curl_easy_header(client->handle, "Last-Modified", 0, CURLH_HEADER, -1, &date) != CURLHE_OK)
		return;
	if (g_hash_table_size(sender->dates) == REMEMBERED_DATES)
		g_hash_table_remove_all(sender->dates);
	g_hash_table_insert(sender->dates, (void *)client->target_hash,
			    g_strdup(request_header_value(date->value, strlen(date->value))));
}

static void count_outcome(struct sender *sender, const struct client *client, CURLcode result)
{
	long status = 0;

	curl_easy_getinfo(client->handle, CURLINFO_RESPONSE_CODE, &status);

	/* A stream or a huge file has been answered, though it does not end in time. */
	bool answered = result == CURLE_OK || (result == CURLE_OPERATION_TIMEDOUT && status != 0);

	if (!answered || status < 0 || status >= REQUEST_STATUS_LIMIT) {
		note_failure(sender, result);
		return;
	}
	remember_date(sender, client);
	sender->timeouts_in_a_row = 0;
	sender->counts->answered++;
	sender->counts->by_status[status]++;
	sender->counts->matched += status == client->logged_status;
	progress("replaying: %" PRIu64 " requests answered", sender->counts->answered);
}

/* Returns whether any request had finished. */
static bool collect_finished(struct sender *sender)
{
	bool any = false;
	int queued;

	for (CURLMsg *message; !sender->error && (message = curl_multi_info_read(sender->multi, &queued));) {
		struct client *client = NULL;

		curl_easy_getinfo(message->easy_handle, CURLINFO_PRIVATE, &client);
		count_outcome(sender, client, message->data.result);
		curl_multi_remove_handle(sender->multi, client->handle);
		sender->busy_clients--;
		send_next(sender, client);
		any = true;
	}
	return any;
}

static void run_clients(struct sender *sender)
{
	while (sender->busy_clients > 0 && !sender->error) {
		int running;
		CURLMcode code = curl_multi_perform(sender->multi, &running);

		if (code == CURLM_OK && !collect_finished(sender))
			code = curl_multi_poll(sender->multi, NULL, 0, POLL_MS, NULL);
		if (code != CURLM_OK)
			g_set_error(&sender->error, SLICER_ERROR, 0, "cannot send requests: %s",
				    curl_multi_strerror(code));
	}
}

static void check_ending(struct sender *sender)
{
	if (sender->error || sender->counts->answered == sender->counts->sent)
		return;
	if (sender->counts->answered == 0)
		give_up(sender, curl_easy_strerror(sender->last_failure));
	else
		check_listening(sender); /* A dying server may drop its clients before its port. */
}

bool http_send(const struct http_server *server, const struct http_options *options, http_source *source,
	       void *context, struct http_counts *counts, GError **error)
{
	g_autofree struct client *clients = g_new0(struct client, options->connections);
	struct sender sender = {
		.server = server,
		.options = options,
		.source = source,
		.context = context,
		.counts = counts,
		.multi = curl_multi_init(),
		.dates = g_hash_table_new_full(NULL, NULL, NULL, g_free),
	};

	*counts = (struct http_counts){0};
	for (unsigned i = 0; i < options->connections; i++)
		send_next(&sender, &clients[i]);
	run_clients(&sender);
	for (unsigned i = 0; i < options->connections; i++)
		client_close(&clients[i], &sender);
	curl_multi_cleanup(sender.multi);
	g_hash_table_unref(sender.dates);
	check_ending(&sender);
	progress_clear();
	if (sender.error)
		g_propagate_error(error, sender.error);
	return !sender.error;
}
