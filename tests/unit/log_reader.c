/* Reading access logs: what is replayed, what is skipped and why, and what is an error. */
#include "replay/log_reader.h"
#include "common/text_file.h"

#include <glib/gstdio.h>
#include <string.h>

#define START "192.0.2.7 - - [03/Mar/2026:09:15:02 +0100] "
#define LINE(request) START "\"" request "\" 200 512"
#define GOOD LINE("GET /good HTTP/1.1")
#define BYTES(literal) literal, sizeof(literal) - 1

static char *get_only[] = {(char *)"GET", NULL};

static char *folder;

static void remove_log(void *path)
{
	g_remove(path);
	g_free(path);
}

/* The caller frees the path. The file goes when the test ends. */
static char *write_log(const char *name, const char *text, gssize length)
{
	char *path = g_build_filename(folder, name, NULL);

	g_test_queue_destroy(remove_log, g_strdup(path));
	g_assert_true(g_file_set_contents(path, text, length, NULL));
	return path;
}

static char *list_requests(struct log_reader *reader, GError **error)
{
	GString *listing = g_string_new("");

	for (const struct request *request; reader && (request = log_reader_next(reader, error));)
		g_string_append_printf(listing, "%s %s\n", request->method, request->target);
	return g_string_free(listing, FALSE);
}

static void assert_lists(char **paths, const char *method_list, const char *expected)
{
	g_autoptr(GError) error = NULL;
	g_auto(GStrv) methods = log_methods_parse(method_list, NULL);
	g_autoptr(LogReader) reader =
		log_reader_open(&(struct log_options){.paths = paths, .methods = methods}, &error);
	g_autofree char *listing = list_requests(reader, &error);

	g_assert_no_error(error);
	g_assert_cmpstr(listing, ==, expected);
}

static void assert_fails(char **paths, const char *pattern)
{
	g_autoptr(GError) error = NULL;
	g_autoptr(LogReader) reader =
		log_reader_open(&(struct log_options){.paths = paths, .methods = get_only}, &error);

	g_free(list_requests(reader, &error));
	g_assert_nonnull(error);
	if (!g_pattern_match_simple(pattern, error->message))
		g_test_fail_printf("'%s' does not match '%s'", error->message, pattern);
}

static void test_requests(void)
{
	static const struct {
		const char *line;
		size_t length;
		const char *expected; /* target, status, size, referrer, agent */
	} cases[] = {
		{BYTES(LINE("GET /a HTTP/1.1") " \"http://r/\" \"A (b)\"\n"), "/a|200|512|http://r/|A (b)"},
		{BYTES("\xEF\xBB\xBF" LINE("GET /a HTTP/1.1") "\r\n"), "/a|200|512|-|-"},
		{BYTES("\0\0" LINE("GET /a")), "/a|200|512|-|-"},
		{BYTES(LINE("GET /\\\"\\\\\\x41\\q\xFF HTTP/1.1")), "/\"\\A\\q\xFF|200|512|-|-"},
		{BYTES(LINE("GET /a\"b HTTP/1.1")), "/a\"b|200|512|-|-"},
		{BYTES(LINE("GET HTTPS://u@h:1?q HTTP/1.1")), "/?q|200|512|-|-"},
		{BYTES(LINE("GET http://h HTTP/1.1")), "/|200|512|-|-"},
		{BYTES(LINE("GET /a HTTP/1.1") " \"r\\r\\nX: 1\" \"a\\x00b\""), "/a|200|512|-|-"},
		{BYTES(LINE("GET /a HTTP/1.1") " \"\" \"ends in \\\\\" extra"), "/a|200|512|-|ends in \\"},
		{BYTES(LINE("GET /a HTTP/1.1") " \"r\" \"cut \\"), "/a|200|512|r|-"},
		{BYTES(START "\"GET /a HTTP/1.1\" 20"), "/a|0|0|-|-"},
		{BYTES(START "\"GET /a HTTP/1.1\""), "/a|0|0|-|-"},
		{BYTES("h:80 ::1 - Ann Lee [t] \"GET /a HTTP/1.1\" 304 -"), "/a|304|0|-|-"},
	};

	for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
		g_autofree char *path = write_log("log", cases[i].line, cases[i].length);
		char *paths[] = {path, NULL};
		g_autoptr(GError) error = NULL;
		g_autoptr(LogReader) reader =
			log_reader_open(&(struct log_options){.paths = paths, .methods = get_only}, &error);

		g_assert_no_error(error);

		const struct request *request = log_reader_next(reader, NULL);
		g_autofree char *found =
			g_strdup_printf("%s|%u|%" G_GUINT64_FORMAT "|%s|%s", request->target, request->status,
					request->size_bytes, request->referrer ?: "-", request->agent ?: "-");

		g_assert_cmpstr(found, ==, cases[i].expected);
	}
}

/* The line stands twice between two good ones. */
static void assert_skipped(const char *line, size_t length, enum log_skip_cause cause)
{
	g_autoptr(GString) text = g_string_new(GOOD "\n");

	for (int i = 0; i < 2; i++)
		g_string_append_c(g_string_append_len(text, line, length), '\n');
	g_string_append(text, GOOD);

	g_autofree char *path = write_log("log", text->str, text->len);
	char *paths[] = {path, NULL};
	g_autoptr(LogReader) reader =
		log_reader_open(&(struct log_options){.paths = paths, .methods = get_only}, NULL);
	g_autofree char *listing = list_requests(reader, NULL);
	const struct log_counts *counts = log_reader_counts(reader);

	g_assert_cmpstr(listing, ==, "GET /good\nGET /good\n");
	g_assert_cmpuint(counts->lines, ==, 4);
	g_assert_cmpuint(counts->requests, ==, 2);
	g_assert_cmpuint(counts->skips[cause].lines, ==, 2);
	g_assert_cmpstr(counts->skips[cause].example_file, ==, path);
	g_assert_cmpuint(counts->skips[cause].example_line, ==, 2);
}

static void test_skips(void)
{
	assert_skipped(BYTES(" \t\r"), LOG_SKIP_BLANK);
	assert_skipped(BYTES("==> access.log <=="), LOG_SKIP_UNKNOWN_FORMAT);
	assert_skipped(BYTES("\x16\x03\0\xFF"), LOG_SKIP_UNKNOWN_FORMAT);
	assert_skipped(BYTES(START "\"GET /hal"), LOG_SKIP_CUT);
	assert_skipped(BYTES(START "\"GET /hal" GOOD), LOG_SKIP_MALFORMED);
	assert_skipped(BYTES(LINE("-")), LOG_SKIP_MALFORMED);
	assert_skipped(BYTES(LINE("GET /a b HTTP/1.1")), LOG_SKIP_MALFORMED);
	assert_skipped(BYTES(LINE("GET @elsewhere.example/ HTTP/1.1")), LOG_SKIP_MALFORMED);
	assert_skipped(BYTES(LINE("GET * HTTP/1.1")), LOG_SKIP_MALFORMED);
	assert_skipped(BYTES(LINE("GET /a\\r\\nX:1 HTTP/1.1")), LOG_SKIP_UNSAFE);
	assert_skipped(BYTES(LINE("GET /a\0b HTTP/1.1")), LOG_SKIP_UNSAFE);
	assert_skipped(BYTES(LINE("CONNECT elsewhere.example:443 HTTP/1.1")), LOG_SKIP_TUNNEL);
	assert_skipped(BYTES(LINE("DELETE /a HTTP/1.1")), LOG_SKIP_METHOD);
}

static void test_line_limit(void)
{
	g_autofree char *filler = g_strnfill(20 * LINE_LIMIT_BYTES, 'x');

	assert_skipped(filler, LINE_LIMIT_BYTES, LOG_SKIP_UNKNOWN_FORMAT);
	assert_skipped(filler, LINE_LIMIT_BYTES + 1, LOG_SKIP_TOO_LONG);
	assert_skipped(filler, 20 * LINE_LIMIT_BYTES, LOG_SKIP_TOO_LONG);
}

static void test_long_log(void)
{
	g_autoptr(GString) text = g_string_new("");
	g_autoptr(GString) expected = g_string_new("");

	for (int i = 0; i < 20000; i++) {
		g_string_append_printf(text, LINE("GET /%d HTTP/1.1") "\n", i);
		g_string_append_printf(expected, "GET /%d\n", i);
	}

	g_autofree char *path = write_log("log", text->str, text->len);

	assert_lists((char *[]){path, NULL}, "GET", expected->str);
}

static void test_several_files(void)
{
	g_autofree char *empty = write_log("empty", "", 0);
	g_autofree char *plain = write_log("plain", GOOD, -1);

	assert_lists((char *[]){empty, plain, (char *)"tests/logs/vhost-combined.log.gz", plain, NULL}, "GET",
		     "GET /good\nGET /cart\nGET /feed\n");
}

static void test_methods(void)
{
	g_autofree char *path = write_log(
		"log", GOOD "\n" LINE("POST /p") "\n" LINE("OPTIONS *") "\n" LINE("CONNECT /c"), -1);

	assert_lists((char *[]){path, NULL}, LOG_DEFAULT_METHODS, "GET /good\nOPTIONS *\n");
	assert_lists((char *[]){path, NULL}, "post, CONNECT", "POST /p\n");
	g_assert_null(log_methods_parse("", NULL));
	g_assert_null(log_methods_parse("GET,,HEAD", NULL));
	g_assert_null(log_methods_parse("GET HEAD", NULL));
}

static void test_errors(void)
{
	g_autofree char *good = write_log("good", GOOD, -1);
	g_autofree char *empty = write_log("empty", "", 0);
	g_autofree char *prose = write_log("prose", "Dear diary\n", -1);
	g_autofree char *damaged = write_log("damaged", BYTES("\x1F\x8B\x08\0\0"));

	assert_fails((char *[]){empty, NULL}, "no requests*is empty*expected*\"GET /index.html HTTP/1.1\"*");
	assert_fails((char *[]){prose, NULL}, "no requests*1 not in a known format (first at *prose:1)*");
	assert_fails((char *[]){good, (char *)"no-such.log", NULL}, "cannot read 'no-such.log': No such*");
	assert_fails((char *[]){(char *)"tests", NULL}, "cannot read 'tests': Is a directory");
	assert_fails((char *[]){good, damaged, NULL}, "cannot read '*damaged': its gzip data is damaged*");
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	folder = g_dir_make_tmp("slicer-logs-XXXXXX", NULL);
	g_test_add_func("/log_reader/fields-are-read-and-unescaped", test_requests);
	g_test_add_func("/log_reader/skipped-lines-are-counted-by-cause", test_skips);
	g_test_add_func("/log_reader/an-overlong-line-is-skipped-whole", test_line_limit);
	g_test_add_func("/log_reader/lines-survive-buffer-borders", test_long_log);
	g_test_add_func("/log_reader/files-are-read-in-order-and-once", test_several_files);
	g_test_add_func("/log_reader/only-named-methods-pass", test_methods);
	g_test_add_func("/log_reader/unusable-logs-are-errors", test_errors);

	int status = g_test_run();

	g_rmdir(folder);
	return status;
}
