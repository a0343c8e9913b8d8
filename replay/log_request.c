/* A request logged in parts is put together as a line, so that every request passes the same checks. */
#include "replay/log_request.h"

#include "replay/log_escape.h"
#include "replay/log_time.h"

#include <string.h>
#include <xxhash.h>

enum { HOST_LIMIT_BYTES = 253, NUMBER_LIMIT_DIGITS = 18, LEAST_STATUS = 100 };

void log_request_init(struct log_request *made)
{
	for (size_t i = 0; i < LOG_FIELD_COUNT; i++)
		made->texts[i] = g_string_new("");
}

void log_request_clear(struct log_request *made)
{
	for (size_t i = 0; i < LOG_FIELD_COUNT; i++)
		g_string_free(made->texts[i], TRUE);
}

static GString *decode(struct log_request *made, const struct log_entry *entry, enum log_field field)
{
	log_escape_decode(entry, field, g_string_truncate(made->texts[field], 0));
	return made->texts[field];
}

static void append_encoding_spaces(GString *line, const GString *text)
{
	for (size_t i = 0; i < text->len; i++) {
		if (text->str[i] == ' ')
			g_string_append(line, "%20");
		else
			g_string_append_c(line, text->str[i]);
	}
}

static void append_target(struct log_request *made, const struct log_entry *entry, GString *line)
{
	const struct log_span *fields = entry->fields;

	if (log_span_has_value(fields[LOG_FIELD_TARGET])) {
		log_escape_decode(entry, LOG_FIELD_TARGET, line);
		return;
	}

	enum log_field path = log_span_has_value(fields[LOG_FIELD_PATH]) ? LOG_FIELD_PATH : LOG_FIELD_REQUEST;

	append_encoding_spaces(line, decode(made, entry, path));
	if (!log_span_has_value(fields[LOG_FIELD_QUERY]) || log_span_contains(fields[path], "?"))
		return;
	if (!log_span_has_prefix(fields[LOG_FIELD_QUERY], "?"))
		g_string_append_c(line, '?');
	append_encoding_spaces(line, decode(made, entry, LOG_FIELD_QUERY));
}

/* A key named "protocol" may hold "HTTP/1.1", "1.1" or something else, such as "https". */
static void append_version(GString *line, const GString *version)
{
	if (g_str_has_prefix(version->str, "HTTP/"))
		g_string_append(g_string_append_c(line, ' '), version->str);
	else if (g_ascii_isdigit(version->str[0]))
		g_string_append(g_string_append(line, " HTTP/"), version->str);
}

static GString *make_line(struct log_request *made, const struct log_entry *entry)
{
	/* A key named "request" may hold no more than the target. */
	if (!log_span_has_value(entry->fields[LOG_FIELD_METHOD]) ||
	    log_span_contains(entry->fields[LOG_FIELD_REQUEST], " "))
		return decode(made, entry, LOG_FIELD_REQUEST);

	GString *line = g_string_append_c(decode(made, entry, LOG_FIELD_METHOD), ' ');

	append_target(made, entry, line);
	append_version(line, decode(made, entry, LOG_FIELD_VERSION));
	return line;
}

/* Returns the name without its port, which it cuts off in place, or NULL if the text is no host's name. */
static const char *check_host(char *text, size_t length)
{
	char *end = text, *port;

	while (g_ascii_isalnum(*end) || *end == '.' || *end == '-' || *end == '_')
		end++;
	for (port = end + (*end == ':' && g_ascii_isdigit(end[1])); g_ascii_isdigit(*port);)
		port++;
	if (port != text + length || !g_ascii_isalnum(*text) || end - text > HOST_LIMIT_BYTES)
		return NULL;
	*end = '\0';
	return text;
}

static const char *read_host(struct log_request *made, const struct log_entry *entry, const GString *line)
{
	GString *host = decode(made, entry, LOG_FIELD_HOST);
	const char *scheme_end = entry->dialect == LOG_DIALECT_AWS ? strchr(line->str, '/') : NULL;

	if (scheme_end && scheme_end > line->str && g_str_has_prefix(scheme_end - 1, "://"))
		g_string_append_len(host, scheme_end + 2, strcspn(scheme_end + 2, "/? "));
	return check_host(host->str, host->len);
}

/* Returns 0 unless the field is a number. HAProxy puts '+' before a size that may yet grow. */
static uint64_t read_number(struct log_span field)
{
	uint64_t number = 0;

	for (size_t i = log_span_has_prefix(field, "+"); i < field.length; i++) {
		if (!g_ascii_isdigit(field.text[i]) || i >= NUMBER_LIMIT_DIGITS)
			return 0;
		number = number * 10 + (field.text[i] - '0');
	}
	return number;
}

static const char *read_header(struct log_request *made, const struct log_entry *entry, enum log_field field)
{
	const GString *value = decode(made, entry, field);

	return request_header_value(value->str, value->len);
}

/* Of a list that proxies have added to, the first address is the client's. */
static uint64_t hash_client(const struct log_entry *entry)
{
	struct log_span client = entry->fields[LOG_FIELD_CLIENT];

	if (!log_span_has_value(client))
		return 0;

	const char *start = client.text;
	const char *end = memchr(start, ',', client.length) ?: start + client.length;
	const char *colon = memrchr(start, ':', end - start);
	/* These two write an IPv6 address and its port with no brackets. */
	bool has_port = entry->dialect == LOG_DIALECT_HAPROXY || entry->dialect == LOG_DIALECT_AWS;

	if (*start == '[') {
		start++;
		end = memchr(start, ']', end - start) ?: end;
	} else if (colon && (has_port || !memchr(start, ':', colon - start))) {
		end = colon;
	}
	return XXH3_64bits(start, end - start) ?: 1;
}

static int64_t read_time(struct log_request *made, const struct log_entry *entry)
{
	const GString *time = decode(made, entry, LOG_FIELD_TIME);
	int64_t time_s = log_time_parse((struct log_span){time->str, time->len});

	if (time_s > 0 || !entry->fields[LOG_FIELD_DATE].text)
		return time_s;

	GString *both = g_string_append_c(decode(made, entry, LOG_FIELD_DATE), ' ');

	return log_time_parse(log_span_of(g_string_append(both, time->str)->str));
}

enum request_verdict log_request_fill(struct log_request *made, const struct log_entry *entry)
{
	struct request *request = &made->request;
	GString *line = make_line(made, entry);

	/* Parsing cuts the line up, and drops the host of an absolute target. */
	request->host = read_host(made, entry, line);

	enum request_verdict verdict = request_parse_line(request, line->str, line->len);
	uint64_t status = read_number(entry->fields[LOG_FIELD_STATUS]);

	if (verdict != REQUEST_VALID)
		return verdict;
	request->status = status >= LEAST_STATUS && status < REQUEST_STATUS_LIMIT ? status : 0;
	request->size_bytes = read_number(entry->fields[LOG_FIELD_SIZE]);
	request->referrer = read_header(made, entry, LOG_FIELD_REFERRER);
	request->agent = read_header(made, entry, LOG_FIELD_AGENT);
	request->encodings = entry->fields[LOG_FIELD_ENCODINGS].text
				     ? read_header(made, entry, LOG_FIELD_ENCODINGS) ?: ""
				     : NULL;
	request->client = hash_client(entry);
	request->time_s = read_time(made, entry);
	return REQUEST_VALID;
}
