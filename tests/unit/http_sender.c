/*
 * Sending, against a server on loopback that behaves like `httpd -X` at its worst: it serves one connection
 * at a time and never closes an idle one. The targets /drop, /hang, /die and /moved make it do as they say.
 */
#include "replay/http_sender.h"
#include "replay/visits.h"

#include <gio/gio.h>
#include <string.h>

struct fixture {
	GSocketListener *listener;
	GCancellable *stop;
	GThread *thread;
	struct http_server *server;
	struct http_options options;
	struct http_counts counts;

	GString *heard; /* this and the next belong to the thread until it is joined */
	unsigned connections;
};

/* Returns the request line, or NULL when the client has gone. */
static char *read_request(struct fixture *fixture, GDataInputStream *input)
{
	char *first = NULL;

	for (;;) {
		g_autofree char *line = g_data_input_stream_read_line(input, NULL, NULL, NULL);

		if (!line || !*line)
			return first;
		g_string_append_printf(fixture->heard, "%s\n", line);
		if (!first)
			first = g_steal_pointer(&line);
	}
}

/* Returns whether the connection stays open. */
static bool answer(struct fixture *fixture, const char *line, GOutputStream *output)
{
	if (strstr(line, "/die")) {
		g_socket_listener_close(fixture->listener);
		g_cancellable_cancel(fixture->stop);
		return false;
	}
	if (strstr(line, "/drop"))
		return false;
	if (strstr(line, "/hang"))
		return true;
	return g_output_stream_printf(output, NULL, NULL, NULL, "HTTP/1.1 %s\r\nContent-Length: 2\r\n\r\n%s",
				      strstr(line, "/moved") ? "301 Moved\r\nLocation: /new" : "200 OK",
				      g_str_has_prefix(line, "HEAD") ? "" : "ok");
}

static void serve_connection(struct fixture *fixture, GIOStream *stream)
{
	g_autoptr(GDataInputStream) input = g_data_input_stream_new(g_io_stream_get_input_stream(stream));

	g_data_input_stream_set_newline_type(input, G_DATA_STREAM_NEWLINE_TYPE_CR_LF);
	for (;;) {
		g_autofree char *line = read_request(fixture, input);

		if (!line || !answer(fixture, line, g_io_stream_get_output_stream(stream)))
			return;
	}
}

static void *serve(void *context)
{
	struct fixture *fixture = context;

	while (!g_cancellable_is_cancelled(fixture->stop)) {
		g_autoptr(GSocketConnection) connection =
			g_socket_listener_accept(fixture->listener, NULL, fixture->stop, NULL);

		if (connection) {
			fixture->connections++;
			serve_connection(fixture, G_IO_STREAM(connection));
		}
	}
	return NULL;
}

static void set_up(struct fixture *fixture, const void *unused)
{
	g_autoptr(GSocketAddress) any_port = g_inet_socket_address_new_from_string("127.0.0.1", 0);
	g_autoptr(GSocketAddress) bound = NULL;

	fixture->listener = g_socket_listener_new();
	g_assert_true(g_socket_listener_add_address(fixture->listener, any_port, G_SOCKET_TYPE_STREAM,
						    G_SOCKET_PROTOCOL_TCP, NULL, &bound, NULL));

	g_autofree char *url = g_strdup_printf("http://127.0.0.1:%u",
					       g_inet_socket_address_get_port(G_INET_SOCKET_ADDRESS(bound)));

	fixture->server = http_server_new(url, false, NULL);
	fixture->options = (struct http_options){.connections = 1, .timeout_s = 60};
	fixture->heard = g_string_new("");
	fixture->stop = g_cancellable_new();
	fixture->thread = g_thread_new("server", serve, fixture);
}

static void stop_server(struct fixture *fixture)
{
	g_cancellable_cancel(fixture->stop);
	g_clear_pointer(&fixture->thread, g_thread_join);
}

static void tear_down(struct fixture *fixture, const void *unused)
{
	stop_server(fixture);
	g_object_unref(fixture->listener);
	g_object_unref(fixture->stop);
	g_string_free(fixture->heard, TRUE);
	http_server_free(fixture->server);
}

/* `failure` is part of the expected error, or NULL if there should be none. */
static void replay(struct fixture *fixture, const struct request *requests, size_t count, const char *failure)
{
	g_autoptr(GError) error = NULL;

	g_autoptr(GPtrArray) sampled = g_ptr_array_new_with_free_func(g_free);

	for (size_t i = 0; i < count; i++)
		g_ptr_array_add(sampled, g_memdup2(&(struct sampled_request){.request = requests[i]},
						   sizeof(struct sampled_request)));

	g_autoptr(GPtrArray) visits = visits_plan(sampled);

	bool sent = http_send(fixture->server, &fixture->options, visits, NULL, &fixture->counts, &error);

	stop_server(fixture);
	g_assert_cmpint(sent, ==, error == NULL);
	if (!failure)
		g_assert_no_error(error);
	else if (!error || !strstr(error->message, failure))
		g_test_fail_printf("expected '%s', got '%s'", failure, error ? error->message : "success");
}

#define GET(path, ...)                                       \
	{                                                    \
		.method = "GET", .target = path, __VA_ARGS__ \
	}

static void assert_heard(const struct fixture *fixture, const char *pattern)
{
	if (!g_pattern_match_simple(pattern, fixture->heard->str))
		g_test_fail_printf("'%s' does not match '%s'", fixture->heard->str, pattern);
}

static void test_targets(struct fixture *fixture, const void *unused)
{
	const struct request requests[] = {
		GET("//a/../\xC3\xA9\"%zz#f"),
		{.method = "HEAD", .target = "/h"},
		{.method = "OPTIONS", .target = "*"},
		{.method = "POST", .target = "/p"},
	};

	replay(fixture, requests, G_N_ELEMENTS(requests), NULL);
	assert_heard(fixture, "GET //a/../\xC3\xA9\"%zz#f HTTP/1.1\nHost: 127.0.0.1*\nHEAD /h HTTP/1.1\n*"
			      "\nOPTIONS * HTTP/1.1\n*\nPOST /p HTTP/1.1\n*Content-Length: 0\n");
	g_assert_cmpuint(fixture->counts.by_status[200], ==, 4);
	g_assert_cmpuint(fixture->connections, ==, 1);
}

static void test_headers(struct fixture *fixture, const void *unused)
{
	const struct request requests[] = {
		GET("/a", .referrer = "http://r.example/", .agent = "A (b)"),
		GET("/b.PNG?v=1", .status = 304),
		GET("/c.css", .status = 206, .size_bytes = 100),
		GET("/d"),
	};

	replay(fixture, requests, G_N_ELEMENTS(requests), NULL);
	assert_heard(fixture, "GET /a *\nUser-Agent: A (b)\n*GET /b*");
	assert_heard(fixture, "GET /a *\nAccept-Encoding: gzip*Referer: http://r.example/\n*"
			      "GET /b*If-None-Match: *"
			      "GET /c*Accept-Encoding: identity\n*Range: bytes=0-99\n"
			      "GET /d*");
}

static void test_implied(struct fixture *fixture, const void *unused)
{
	const struct request requests[] = {
		GET("/a", .host = "shop.example", .encodings = "br"),
		GET("/b", .version = REQUEST_HTTP_1_0, .encodings = ""),
		GET("/c", .version = REQUEST_HTTP_2, .encodings = ""),
	};

	replay(fixture, requests, G_N_ELEMENTS(requests), NULL);
	assert_heard(fixture, "GET /a HTTP/1.1\nHost: shop.example\n*Accept-Encoding: br\n*GET /b "
			      "HTTP/1.0\n*GET /c HTTP/1.1\n*");
	g_assert_null(strstr(strstr(fixture->heard->str, "GET /b"), "Accept-Encoding"));
	g_assert_cmpuint(fixture->connections, ==, 3);
}

/* Only lower bounds on time are asserted, which no load on the machine can break. */
static void test_limits(struct fixture *fixture, const void *unused)
{
	struct request requests[200];
	int64_t start_us = g_get_monotonic_time();

	for (size_t i = 0; i < G_N_ELEMENTS(requests); i++)
		requests[i] = (struct request)GET("/a");
	fixture->options =
		(struct http_options){.connections = 4, .timeout_s = 60, .rate_per_s = 20, .duration_s = 1};
	replay(fixture, requests, G_N_ELEMENTS(requests), NULL);
	g_assert_cmpint(g_get_monotonic_time() - start_us, >=, G_USEC_PER_SEC);
	g_assert_cmpuint(fixture->counts.answered, >=, 1);
	g_assert_cmpuint(fixture->counts.sent, <=, 21);
}

static void test_variety(struct fixture *fixture, const void *unused)
{
	static const char *const patterns[] = {"*\nAccept: image/avif*",
					       "*\nAccept-Language: en*",
					       "*\nConnection: keep-alive\n*",
					       "*\nAccept-Encoding: gzip\n*",
					       "*\nAccept-Encoding: gzip, deflate, br\n*",
					       "*\nHost: 127.0.0.1\n*",
					       "*\nHost: 127.0.0.1:*"};
	struct request requests[40];

	for (size_t i = 0; i < G_N_ELEMENTS(requests); i++)
		requests[i] = (struct request)GET("/b.PNG?v=1", .line = i);
	replay(fixture, requests, G_N_ELEMENTS(requests), NULL);
	for (size_t i = 0; i < G_N_ELEMENTS(patterns); i++)
		assert_heard(fixture, patterns[i]);
	g_assert_nonnull(strstr(fixture->heard->str, "\nAccept: */*\n"));
}

static void test_no_detours(struct fixture *fixture, const void *unused)
{
	const struct request requests[] = {GET("/moved", .status = 301), GET("/a", .status = 404)};

	replay(fixture, requests, G_N_ELEMENTS(requests), NULL);
	g_assert_null(strstr(fixture->heard->str, "/new"));
	g_assert_cmpuint(fixture->counts.by_status[301], ==, 1);
	g_assert_cmpuint(fixture->counts.answered, ==, 2);
	g_assert_cmpuint(fixture->counts.matched, ==, 1);
}

/* A connection left idle would block the others for good, and their requests would time out. */
static void test_single_process(struct fixture *fixture, const void *unused)
{
	struct request requests[450];

	for (size_t i = 0; i < G_N_ELEMENTS(requests); i++)
		requests[i] = (struct request)GET("/a", .status = 200);
	fixture->options.connections = 4;
	replay(fixture, requests, G_N_ELEMENTS(requests), NULL);
	g_assert_cmpuint(fixture->counts.matched, ==, G_N_ELEMENTS(requests));
	g_assert_cmpuint(fixture->connections, <=, 20);
}

static void test_one_dropped(struct fixture *fixture, const void *unused)
{
	replay(fixture, (struct request[]){GET("/drop"), GET("/a")}, 2, NULL);
	g_assert_cmpuint(fixture->counts.sent, ==, 2);
	g_assert_cmpuint(fixture->counts.answered, ==, 1);
}

static void test_all_dropped(struct fixture *fixture, const void *unused)
{
	replay(fixture, (struct request[]){GET("/drop"), GET("/drop")}, 2, "no answer from the server");
}

static void test_death(struct fixture *fixture, const void *unused)
{
	g_assert_true(http_server_is_listening(fixture->server));
	replay(fixture, (struct request[]){GET("/a"), GET("/die"), GET("/b")}, 3,
	       "stopped answering after 1 ");
	g_assert_cmpuint(fixture->counts.sent, ==, 2);
	g_assert_false(http_server_is_listening(fixture->server));
}

static void test_silence(struct fixture *fixture, const void *unused)
{
	fixture->options.timeout_s = 1;
	replay(fixture, (struct request[]){GET("/hang"), GET("/a")}, 2, "--timeout");
	g_assert_cmpuint(fixture->counts.sent, ==, 1);
}

static void add(const char *path, void (*test)(struct fixture *, const void *))
{
	g_test_add(path, struct fixture, NULL, set_up, test, tear_down);
}

int main(int argc, char **argv)
{
	/* libcurl refuses this scheme before connecting, so every test fails if the variable is obeyed. */
	g_setenv("http_proxy", "unusable://127.0.0.1", TRUE);
	g_unsetenv("no_proxy");
	g_unsetenv("NO_PROXY");
	g_test_init(&argc, &argv, NULL);
	add("/http_sender/targets-arrive-exactly-on-one-connection", test_targets);
	add("/http_sender/headers-follow-the-log", test_headers);
	add("/http_sender/version-host-and-compression-follow-the-log", test_implied);
	add("/http_sender/rate-and-duration-limit-what-is-sent", test_limits);
	add("/http_sender/headers-vary-as-clients-do", test_variety);
	add("/http_sender/redirects-are-counted-not-followed", test_no_detours);
	add("/http_sender/connections-take-turns-at-a-single-process", test_single_process);
	add("/http_sender/a-dropped-request-is-counted", test_one_dropped);
	add("/http_sender/no-answer-at-all-is-an-error", test_all_dropped);
	add("/http_sender/a-dying-server-ends-the-replay", test_death);
	add("/http_sender/a-silent-server-ends-the-replay", test_silence);
	return g_test_run();
}
