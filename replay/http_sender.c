/*
 * Each client holds one connection, sends a visit's requests over it one by one, and takes the next visit.
 *
 * A single-process server, such as `httpd -X`, serves one connection until it closes while the others wait.
 * So no connection is left idle, which would stall the rest for the server's keep-alive timeout, and none
 * is kept so long that those behind it time out.
 */
#include "replay/http_sender.h"

#include "common/diag.h"
#include "replay/http_answer.h"
#include "replay/http_headers.h"

#include <inttypes.h>

enum {

	SILENT_TIMEOUTS = 2,
	POLL_MS = 100,
	RECEIVE_BYTES = 256 << 10, /* at a time; with fewer, system calls take the cores from the server */
	RATE_SLACK_US = 10000,

	US_PER_MS = 1000,

};

struct client {
	CURL *handle;
	CURLSH *pool; /* a pool of its own is the only way to close one chosen connection */
	struct curl_slist *headers;
	const GPtrArray *visit;
	unsigned visit_sent;
	const struct request *request; /* that awaits its answer; or NULL */
	struct http_answer answer;
	unsigned connection_requests;
	int64_t connection_start_us; /* of its first answer: until then it may have been waiting its turn */
};

struct sender {
	const struct http_server *server;
	const struct http_options *options;
	const GPtrArray *visits;
	unsigned visits_begun;
	const struct http_listener *listener;
	struct http_counts *counts;
	struct client *clients;
	CURLM *multi;
	GHashTable *dates; /* a target -> its Last-Modified header */
	unsigned busy_clients;
	int64_t start_us, due_us; /* the rate allows the next request when it is due */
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
	curl_easy_setopt(client->handle, CURLOPT_TIMEOUT, (long)sender->options->timeout_s);
	curl_easy_setopt(client->handle, CURLOPT_BUFFERSIZE, (long)RECEIVE_BYTES);
	curl_easy_setopt(client->handle, CURLOPT_WRITEFUNCTION, discard_body);
}

static void client_close(struct client *client, const struct sender *sender)
{

	if (!client->handle)
		return;
	curl_multi_remove_handle(sender->multi, client->handle);
	curl_easy_cleanup(client->handle);
	curl_share_cleanup(client->pool);
	http_answer_clear(&client->answer);
	curl_slist_free_all(client->headers);
	*client = (struct client){0};
}

/* Counts a request on the client's connection, and tells whether it should be the last there. */
static bool client_ends_turn(struct client *client, const struct http_options *options)
{
	/* If every connection takes a turn, the last in line still has half its timeout left. */
	int64_t turn_us = options->timeout_s * G_USEC_PER_SEC / (2 * options->connections);
	int64_t now_us = g_get_monotonic_time();

	if (++client->connection_requests <= 2)
		client->connection_start_us = now_us;
	if (client->visit_sent < client->visit->len && now_us - client->connection_start_us < turn_us)
		return false;
	client->connection_requests = 0;
	return true;
}

/* Only TLS lets a server decline HTTP/2, so without it a logged HTTP/2 request goes as HTTP/1.1. */
static long choose_version(const struct sender *sender, const struct client *client)
{
	const struct request *request = client->request;

	/* libcurl 7.88 breaks a connection on which prior knowledge is claimed a second time. */
	if (sender->options->forces_http2)
		return client->connection_requests ? CURL_HTTP_VERSION_2_0
						   : CURL_HTTP_VERSION_2_PRIOR_KNOWLEDGE;
	if (request->version == REQUEST_HTTP_2)
		return CURL_HTTP_VERSION_2TLS;
	return request->version == REQUEST_HTTP_1_0 ? CURL_HTTP_VERSION_1_0 : CURL_HTTP_VERSION_1_1;
}

static void send_next(struct sender *sender, struct client *client)
{
	const struct request *request = client->request = client->visit->pdata[client->visit_sent++];
	struct http_context context = {request->line, sender->server->host,
				       g_hash_table_lookup(sender->dates, request->target)};

	curl_slist_free_all(client->headers);
	client->headers = http_headers_new(request, &context);
	if (sender->listener)
		http_answer_begin(&client->answer, client->handle, client->headers);
	http_server_name_host(sender->server, client->handle, request->host);
	curl_easy_setopt(client->handle, CURLOPT_HTTPHEADER, client->headers);
	curl_easy_setopt(client->handle, CURLOPT_HTTP_VERSION, choose_version(sender, client));
	/* In the URL a target would be normalized, and could name another host. */
	curl_easy_setopt(client->handle, CURLOPT_REQUEST_TARGET, request->target);
	curl_easy_setopt(client->handle, CURLOPT_CUSTOMREQUEST, request->method);
	curl_easy_setopt(client->handle, CURLOPT_NOBODY, (long)g_str_equal(request->method, "HEAD"));
	curl_easy_setopt(client->handle, CURLOPT_FORBID_REUSE,
			 (long)client_ends_turn(client, sender->options));
	curl_multi_add_handle(sender->multi, client->handle);
	sender->busy_clients++;
	sender->counts->sent++;
	sender->counts->comparable += request->status != 0;
}

static bool has_next(const struct client *client)
{
	return client->visit && client->visit_sent < client->visit->len;
}

/* Gives work to idle clients, first to those with an open connection. Returns whether the rate holds some
 * back. A server that stalls earns no burst afterwards. */
static bool dispatch(struct sender *sender)
{
	const struct http_options *options = sender->options;
	int64_t now_us = g_get_monotonic_time();
	bool is_over =
		options->duration_s && now_us - sender->start_us >= options->duration_s * G_USEC_PER_SEC;

	for (int64_t i = 0; i < 2 * options->connections; i++) {
		struct client *client = &sender->clients[i % options->connections];
		bool may_begin = i >= options->connections && sender->visits_begun < sender->visits->len;

		if (!client->handle || client->request)
			continue;
		if (is_over) {
			client_close(client, sender);
		} else if (has_next(client) || may_begin) {
			if (now_us < sender->due_us)
				return true;
			if (options->rate_per_s)
				sender->due_us = MAX(sender->due_us, now_us - RATE_SLACK_US) +
						 G_USEC_PER_SEC / options->rate_per_s;
			if (!has_next(client)) {
				client->visit = sender->visits->pdata[sender->visits_begun++];
				client->visit_sent = 0;
			}
			send_next(sender, client);
		}
	}
	return false;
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
	int64_t patience = sender->counts->answered > 0 ? SILENT_TIMEOUTS * sender->options->connections : 1;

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

	g_hash_table_insert(sender->dates, (void *)client->request->target,
			    g_strdup(request_header_value(date->value, strlen(date->value))));
}

static void count_outcome(struct sender *sender, const struct client *client, CURLcode result)
{
	long status = 0, connections = 0, version = 0;

	curl_easy_getinfo(client->handle, CURLINFO_RESPONSE_CODE, &status);
	curl_easy_getinfo(client->handle, CURLINFO_NUM_CONNECTS, &connections);
	curl_easy_getinfo(client->handle, CURLINFO_HTTP_VERSION, &version);
	sender->counts->connections += connections;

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
	sender->counts->matched += status == client->request->status;
	sender->counts->as_http2 += version == CURL_HTTP_VERSION_2_0;
	progress("replaying: %" PRIu64 " requests answered", sender->counts->answered);
}

/* Returns whether any request had finished. */
static bool collect_finished(struct sender *sender)
{
	bool any = false;
	int queued;

	for (CURLMsg *message; !sender->error && (message = curl_multi_info_read(sender->multi, &queued));) {
		struct client *client = NULL;
		CURLcode result = message->data.result;

		curl_easy_getinfo(message->easy_handle, CURLINFO_PRIVATE, &client);
		count_outcome(sender, client, result);
		if (sender->listener) {
			http_answer_end(&client->answer, result);
			sender->listener->hear(sender->listener->context, client->request,
					       client->answer.head, client->answer.body);
		}
		curl_multi_remove_handle(sender->multi, client->handle);
		sender->busy_clients--;
		client->request = NULL;
		if (result != CURLE_OK)
			client->connection_requests = 0;
		any = true;
	}
	return any;
}

static void run_clients(struct sender *sender)
{
	while (!sender->error) {
		bool is_held_back = dispatch(sender);
		int wait_ms = is_held_back ? (int)((sender->due_us - g_get_monotonic_time()) / US_PER_MS) + 1
					   : POLL_MS;
		int running;

		if (!sender->busy_clients && !is_held_back)
			return;

		CURLMcode code = curl_multi_perform(sender->multi, &running);

		if (code == CURLM_OK && !collect_finished(sender))
			code = curl_multi_poll(sender->multi, NULL, 0, CLAMP(wait_ms, 0, POLL_MS), NULL);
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

bool http_send(const struct http_server *server, const struct http_options *options, const GPtrArray *visits,
	       const struct http_listener *listener, struct http_counts *counts, GError **error)
{
	g_autofree struct client *clients = g_new0(struct client, options->connections);
	struct sender sender = {
		.server = server,
		.options = options,
		.visits = visits,
		.listener = listener,
		.clients = clients,
		.start_us = g_get_monotonic_time(),
		.counts = counts,
		.multi = curl_multi_init(),
		.dates = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free),
	};

	*counts = (struct http_counts){0};
	for (unsigned i = 0; i < options->connections; i++)
		client_open(&clients[i], &sender);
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
