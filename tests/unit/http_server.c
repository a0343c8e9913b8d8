/* Which URLs may be replayed to. Nothing here makes a connection. */
#include "replay/http_server.h"

#include <string.h>

static void assert_refused(const char *url, bool allow_remote, const char *advice)
{
	g_autoptr(GError) error = NULL;

	g_assert_null(http_server_new(url, allow_remote, &error));
	g_assert_nonnull(strstr(error->message, advice));
}

static void assert_accepted(const char *url, bool allow_remote, unsigned port)
{
	g_autoptr(HttpServer) server = http_server_new(url, allow_remote, NULL);

	g_assert_nonnull(server);
	g_assert_cmpuint(server->port, ==, port);
}

static void test_loopback(void)
{
	assert_accepted("http://127.0.0.1:8080", false, 8080);
	assert_accepted("http://127.9.9.9/", false, 80);
	assert_accepted("https://LocalHost", false, 443);
	assert_accepted("http://[::1]:81/", false, 81);
}

static void test_remote(void)
{
	static const char *const urls[] = {"http://192.0.2.1", "http://[2001:db8::1]",
					   "http://127.0.0.1.example", "http://localhost.example"};

	for (size_t i = 0; i < G_N_ELEMENTS(urls); i++) {
		assert_refused(urls[i], false, "--allow-remote");
		assert_accepted(urls[i], true, 80);
	}
}

static void test_malformed(void)
{
	static const char *const urls[] = {"",
					   "localhost:80",
					   "ftp://localhost",
					   "http://localhost/app",
					   "http://localhost?q",
					   "http://localhost:0",
					   "http://localhost:65536",
					   "http://localhost@elsewhere.example"};

	for (size_t i = 0; i < G_N_ELEMENTS(urls); i++)
		assert_refused(urls[i], true, "expected http://");
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_add_func("/http_server/loopback-needs-no-option", test_loopback);
	g_test_add_func("/http_server/other-hosts-need-an-option", test_remote);
	g_test_add_func("/http_server/a-url-names-only-a-server", test_malformed);
	return g_test_run();
}
