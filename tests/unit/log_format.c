/* What lines give, in the known formats and in formats pasted from a server's configuration. */
#include "replay/log_parser.h"
#include "replay/log_request.h"
#include "replay/log_time.h"

#include <string.h>
#include <xxhash.h>

#define TIME "03/Mar/2026:09:15:02 +0100"
#define ISO_TIME "2026-03-03T08:15:02.100Z"
#define TIME_S 1772525702
#define CLIENT "192.0.2.7"
#define REQUEST "\"GET /a?b HTTP/1.1\""
#define COMMON CLIENT " - - [" TIME "] " REQUEST " 200 512"
#define PLAIN "/a?b 200 512 client time"

static void append_text(GString *text, const char *name, const char *value)
{
	if (value)
		g_string_append_printf(text, " %s=%s", name, value);
}

/* The words "client" and "time" stand for the usual values. */
static char *describe(const struct request *request)
{
	static const char *const versions[] = {[REQUEST_HTTP_1_0] = "1.0", [REQUEST_HTTP_2] = "2"};
	bool is_usual_client = request->client == XXH3_64bits(CLIENT, strlen(CLIENT)) ||
			       request->client == XXH3_64bits("2001:db8::1", strlen("2001:db8::1"));
	GString *text = g_string_new(request->target);

	g_string_append_printf(text, " %u %" G_GUINT64_FORMAT, request->status, request->size_bytes);
	if (request->client)
		g_string_append(text, is_usual_client ? " client" : " stranger");
	if (request->time_s)
		g_string_append(text, request->time_s == TIME_S ? " time" : " another time");
	append_text(text, "host", request->host);
	append_text(text, "version", versions[request->version]);
	append_text(text, "referrer", request->referrer);
	append_text(text, "agent", request->agent);
	append_text(text, "encodings", request->encodings);
	return g_string_free(text, FALSE);
}

static char *read_line(struct log_parser *parser, const char *text, size_t length)
{
	static const char *const names[] = {"unknown", "directive", "message", "cut"};
	/* No terminator, so that the sanitizer sees a read past the end. */
	g_autofree char *line = g_memdup2(text, length);
	struct log_entry entry;
	struct log_request made;
	enum log_match match = log_parser_read(parser, (struct log_span){line, length}, &entry);

	if (match != LOG_MATCH_FOUND)
		return g_strdup(names[match]);
	log_request_init(&made);

	char *found = log_request_fill(&made, &entry) == REQUEST_VALID ? describe(&made.request)
								       : g_strdup("refused");

	log_request_clear(&made);
	return found;
}

/* Of several lines, the last is the one that counts. */
static void assert_reads(const char *format, const char *text, const char *expected)
{
	g_autoptr(GError) error = NULL;
	struct log_parser *parser = log_parser_new(format, &error);
	g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
	g_autofree char *found = NULL;

	g_assert_no_error(error);
	for (char **line = lines; *line; line++) {
		g_free(found);
		found = read_line(parser, *line, strlen(*line));
	}
	if (g_strcmp0(found, expected) != 0)
		g_test_fail_printf("'%s' gives '%s', not '%s'", text, found, expected);
	log_parser_free(parser);
}

static void test_text_formats(void)
{
	static const char *const cases[][2] = {
		{COMMON " \"r\" \"A (b)\" extra", PLAIN " referrer=r agent=A (b)"},
		{"shop.example:443 " COMMON, PLAIN " host=shop.example"},
		{"192.0.2.99 " COMMON, PLAIN},
		{"x=1 \"two words\" " COMMON, PLAIN},
		{CLIENT ", 192.0.2.8 - - [" TIME "] " REQUEST " 200 512", PLAIN},
		{"2001:db8::1 - Ann Lee [" ISO_TIME "] " REQUEST " 200 512", PLAIN},
		{CLIENT " - - " ISO_TIME " " REQUEST " 200 512", PLAIN},
		{CLIENT " - - [" TIME "] 200 " REQUEST " 512", PLAIN},
		{CLIENT " - - [" TIME "] shop.example " REQUEST " 200 512", PLAIN " host=shop.example"},
		{CLIENT " - [" CLIENT "] - - [" TIME "] " REQUEST " 200 512", PLAIN},
		{"[" TIME "] " CLIENT " TLSv1.3 AES " REQUEST " 512", "/a?b 0 512 client time"},
		{"[" TIME "] some more fields " REQUEST " 200 512", "/a?b 200 512 time"},
		{"[" TIME "] - 200 200 - GET https shop.example \"/a?b\" [Client " CLIENT
		 "] [Length 512] [Gzip -] [Sent-to app] \"A\" \"-\"",
		 PLAIN " host=shop.example agent=A"},
		{CLIENT " - - [" TIME "] \"GET http://probe.example/a?b HTTP/1.0\" 200 512",
		 PLAIN " version=1.0"},
		{"h2 " ISO_TIME " app/x " CLIENT
		 ":4000 - 0 0 0 200 - 34 512 \"GET https://shop.example:443/a?b HTTP/2.0\" \"A\" -",
		 PLAIN " host=shop.example version=2 agent=A"},
		{ISO_TIME
		 " elb 2001:db8::1:4000 - -1 -1 -1 200 0 0 512 \"GET http://s.example:80/a?b HTTP/1.1\"",
		 PLAIN " host=s.example"},
		{"haproxy[7]: " CLIENT ":4000 [03/Mar/2026:08:15:02.100] web~ app/s1 0/0/1/2/+3 200 +512 - - "
		 "---- 1/1/0/0/0 0/0 {a b|c} {} \"GET /#22 HTTP/1.1\"",
		 "/\" 200 512 client time"},
		{"#Fields: date time c-ip cs-method cs-uri-stem cs-uri-query cs(User-Agent) cs-host "
		 "sc-status\n"
		 "2026-03-03 08:15:02 " CLIENT " GET /a+b c+d A+(b) shop.example 200",
		 "/a+b?c+d 200 0 client time host=shop.example agent=A (b)"},
		{"#Fields: x-edge-location cs-method cs(Host) cs-uri-stem cs(User-Agent) x-host-header\n"
		 "AMS1\tGET\tcdn.example\t/%2520%25\tA%20b%2520c\tshop.example",
		 "/%20%25 0 0 host=shop.example agent=A b c"},
		{"#Fields: cs-method cs-uri-stem cs-uri-query sc-status\nGET /a b=", "cut"},
		{"2026-03-03 08:15:02 192.0.2.80 GET /a b 80 - " CLIENT " A+b - 200 0 0 15",
		 "/a?b 200 0 client time agent=A b"},
		{"[Tue Mar 03 09:15:02.1 2026] [core:notice] [pid 7] AH00094: Command line: 'httpd'",
		 "message"},
		{"she said \"GET /a HTTP/1.1\" and left", "unknown"},
	};

	for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
		assert_reads(NULL, cases[i][0], cases[i][1]);
}

static void test_prefixes(void)
{
	static const char *const prefixes[] = {
		"Mar  3 09:15:09 web1.example nginx: ",
		"<190>Mar 13 09:15:09 web1 httpd[7]: ",
		"<190>1 2026-03-03T09:15:09Z web1 httpd 7 - - ",
		"<190>1 - web1 httpd - - [x@1 a=\"b\"] ",
		"2026-03-03T09:15:09+0100 web1 docker[7]: ",
		"web-1  | ",
		"2026-03-03T09:15:09.1Z ",
		"2026-03-03T09:15:09.1Z stdout F ",
		"[pod/web-0/nginx] ",
		"access.log:",
		"logs/access_log:17:",
		"  ",
	};

	for (size_t i = 0; i < G_N_ELEMENTS(prefixes); i++) {
		g_autofree char *common = g_strconcat(prefixes[i], COMMON, NULL);
		g_autofree char *vhost = g_strconcat(prefixes[i], "blog.example:80 " COMMON, NULL);
		g_autofree char *json =
			g_strconcat(prefixes[i], "{\"ts\":1772525702,\"request\":" REQUEST "}", NULL);
		g_autofree char *own = g_strconcat(prefixes[i], CLIENT "|1772525702|GET|/a?b|200|512", NULL);

		assert_reads(NULL, common, PLAIN);
		assert_reads(NULL, vhost, PLAIN " host=blog.example");
		assert_reads(NULL, json, "/a?b 0 0 time");
		assert_reads("%a|%{sec}t|%m|%U%q|%s|%b", own, PLAIN);
	}
}

/* An apostrophe stands for a quote. */
static void test_json(void)
{
	static const char *const cases[][2] = {
		{"{ '@timestamp': '" ISO_TIME "', 'remoteAddr': '" CLIENT
		 "', 'uri': '/c', 'request_uri': '/a?b', 'method': 'GET', 'status': '200', 'upstream_time': "
		 "-, 'x':, 'bytes_sent': 9, 'body_bytes_sent': 512}",
		 PLAIN},
		{"{'method':'GET','path':'/a b','args':'c','protocol':'https','host':'_','ua':'\\x22'}",
		 "/a%20b?c 0 0 agent=\""},
		{"{'verb':'GET','request':'\\/"
		 "\\u00e9\\ud83d\\ude00','http_version':'1.0','http_accept_encoding':'-'}",
		 "/\u00e9\U0001F600 0 0 version=1.0 encodings="},
		{"{'ts':1772525702.5,'request':{'remote_addr':'[2001:db8::1]:4000','proto':'HTTP/"
		 "3.0','method':'GET','host':'shop.example:8443','uri':'/"
		 "a?b','headers':{'Accept-Encoding':['br'],'User-Agent':['A','B']},'tls':{'proto':'h3'}},'"
		 "size':512,'status':200,'resp_headers':{'Referer':['r']}}",
		 PLAIN " host=shop.example version=2 agent=A encodings=br"},
		{"{'request':{'method':'GET','uri':'/','headers':{}}}", "/ 0 0 encodings="},
		{"{'ClientAddr':'" CLIENT
		 ":4000','DownstreamContentSize':512,'DownstreamStatus':200,'OriginStatus':500,'RequestHost':"
		 "'shop.example','RequestMethod':'GET','RequestPath':'/a?b','StartUTC':'" ISO_TIME
		 "','level':'info','msg':'','request_User-Agent':'A'}",
		 PLAIN " host=shop.example agent=A"},
		{"{'request':'GET / HTTP/1.1','host':'a\\r\\nX: 1','referer':'\\u0000','agent':null}",
		 "/ 0 0"},
		{"{'request':'GET / HTTP/1.1','host':'..'}", "/ 0 0"},
		{"{'method':'GET','uri':'/a\\r\\nX:1'}", "refused"},
		{"{'method':'GET','uri':'/a','args':'b=", "cut"},
		{"{'logger':'http.log.error','request':{'method':'GET','uri':'/'}}", "message"},
		{"{'level':'info','msg':'started'}", "message"},
		{"{'uri':'/no-method'}", "unknown"},
	};

	for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
		g_autofree char *line = g_strdelimit(g_strdup(cases[i][0]), "'", '"');

		assert_reads(NULL, line, cases[i][1]);
	}
}

static void test_pasted_forms(void)
{
	static const char *const formats[] = {
		"%b;%>s;\"%r\";%t;%h",
		"%b;%>s;\\\"%r\\\";%t;%h",
		"\"%b;%>s;\\\"%r\\\";%t;%h\" mine",
		"  LogFormat \"%B;%s;\\\"%m %U%q %H\\\";\\\n%t;%a\" mine\r\n",
		"%!400,501b;%s;\"%r\";[%{%d/%b/%Y:%T %z}t];%200{X-Forwarded-For}i",
		"$bytes_sent;$status;\"$request\";[$time_local];$remote_addr",
		"mine '$bytes_sent;${status};' '\"$request\";[$time_local];$remote_addr'",
		("log_format mine escape=json '$bytes_sent;$status;' # it's short\n"
		 "\t\"\\\"$request_method $uri$is_args$args "
		 "$server_protocol\\\";\"\n'[$time_local];$remote_addr';"),
	};

	for (size_t i = 0; i < G_N_ELEMENTS(formats); i++)
		assert_reads(formats[i], "512;200;" REQUEST ";[" TIME "];" CLIENT, PLAIN);
}

static void test_own_formats(void)
{
	static const char *const cases[][3] = {
		{"%D|100%% %{USER-AGENT}i|%>s \"%r\"", "17|100% A b|404 \"GET /a\"", "/a 404 0 agent=A b"},
		{"\"%{Host}i\" \"%r\"", "\"shop\" " REQUEST, "/a?b 0 0 host=shop"},
		{"\"$host\" \"$request\"", "\"shop\" " REQUEST, "/a?b 0 0 host=shop"},
		{"%v:%p %r %s", "shop.example:80 GET /a HTTP/1.0 200",
		 "/a 200 0 host=shop.example version=1.0"},
		{"%{%F}t\\t%{%T}t.%{msec_frac}t\\t%m\\t%U\\t%q", "2026-03-03\t08:15:02.100\tGET\t/a\t?b",
		 "/a?b 0 0 time"},
		{"%s \"%m %U%q %H\"", "200 \"GET /a b?c HTTP/1.1\"", "/a%20b?c 200 0"},
		{"%m %U %s", "GET /a long 200", "unknown"},
		{"$time_local $request_method $scheme://$host$request_uri $status",
		 TIME " GET https://shop/a?b 200", "/a?b 200 0 time host=shop"},
		{"$request_method $uri$is_args$args $status", "GET /a- 200", "/a 200 0"},
		{"escape=none '$request_method $request_uri'", "GET /\\x41", "/\\x41 0 0"},
		{"'{\"m\":\"$request_method\",\"u\":\"$request_uri\",\"s\":$status}'",
		 "{\"m\":\"GET\",\"u\":\"/a\",\"s\":200}", "/a 200 0"},
		{"%m %U %s", "GET /a 200 extra", "/a 200 0"},
		{"%s %m %U", "200 GET /a \t", "/a 200 0"},
		{"%m|%U", COMMON, PLAIN},
	};

	for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
		assert_reads(cases[i][0], cases[i][1], cases[i][2]);
}

static void test_every_cut(void)
{
	static const char whole[] = "a, b - - [t z] \"GET /\\\"\\x41\" 200";
	size_t opened = strchr(whole, '"') + 1 - whole, closed = strrchr(whole, '"') + 1 - whole;

	for (size_t length = 1; length < sizeof whole - 1; length++) {
		g_autofree char *line = g_strndup(whole, length);

		assert_reads(NULL, line,
			     length < opened   ? "unknown"
			     : length < closed ? "cut"
					       : "/\"A 0 0 stranger");
	}
}

static void test_bad_formats(void)
{
	static const char *const cases[][2] = {
		{"", "no request line"},
		{"$remote_addr $status", "no request line"},
		{"%U %s", "no method"},
		{"%r %", "begins no directive"},
		{"%r %{Referer", "begins no directive"},
		{"${request", "not closed"},
		{"%h%r", "nothing separates"},
		{"LogFormat \"%h \"%r\" %s\" mine", "do not pair up"},
	};

	for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
		g_autoptr(GError) error = NULL;

		g_assert_null(log_parser_new(cases[i][0], &error));
		g_assert_nonnull(strstr(error->message, cases[i][1]));
	}
}

static void test_times(void)
{
	static const char *const same[] = {TIME,
					   ISO_TIME,
					   "2026-03-03T02:45:02,5-05:30",
					   "2026/03/03 08:15:02",
					   "2026-03-03 10:15:02 +02",
					   "1772525702.5",
					   "1772525702500",
					   "1772525702500000000"};
	static const char *const none[] = {"",
					   "-",
					   "0.003",
					   "08:15:02",
					   "2026-03-03",
					   "30/Feb/2026:09:15:02",
					   "2026-13-03T08:15:02Z",
					   "03/03/2026 08:15:02",
					   "17725257025"};

	for (size_t i = 0; i < G_N_ELEMENTS(same); i++)
		g_assert_cmpint(log_time_parse(log_span_of(same[i])), ==, TIME_S);
	for (size_t i = 0; i < G_N_ELEMENTS(none); i++)
		g_assert_cmpint(log_time_parse(log_span_of(none[i])), ==, 0);
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_add_func("/log_format/known-formats-give-every-field", test_text_formats);
	g_test_add_func("/log_format/a-prefix-changes-no-field", test_prefixes);
	g_test_add_func("/log_format/json-keys-have-many-spellings", test_json);
	g_test_add_func("/log_format/a-format-may-be-pasted-in-any-form", test_pasted_forms);
	g_test_add_func("/log_format/fields-may-come-in-any-order", test_own_formats);
	g_test_add_func("/log_format/a-cut-request-never-matches", test_every_cut);
	g_test_add_func("/log_format/a-bad-format-is-refused-with-its-reason", test_bad_formats);
	g_test_add_func("/log_format/times-are-read-in-utc", test_times);
	return g_test_run();
}
