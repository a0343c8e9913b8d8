/* One table names the fields for Apache's directives, nginx's variables, JSON keys and W3C columns alike. */
#include "replay/log_entry.h"

#include <glib.h>
#include <string.h>

enum { NAME_LIMIT_BYTES = 48 };

/* The best source comes first. */
static const char *const spellings[LOG_FIELD_COUNT] = {
	[LOG_FIELD_REQUEST] = "%r request request_line http_request first_line req",
	[LOG_FIELD_METHOD] = "%m request_method cs-method http_method method http_request_method req_method "
			     "verb http_verb",
	[LOG_FIELD_TARGET] =
		"request_uri cs-uri url_original original_uri http_request_uri req_uri http_target",
	[LOG_FIELD_PATH] = "%U cs-uri-stem request_url url http_url req_url uri http_uri request_path path "
			   "uri_path url_path http_path document_uri",
	[LOG_FIELD_QUERY] = "%q cs-uri-query args query_string query uri_query url_query request_query "
			    "request_args http_query",
	[LOG_FIELD_VERSION] = "%H server_protocol cs-version cs-protocol-version request_protocol "
			      "request_proto http_version http_protocol protocol proto",
	[LOG_FIELD_STATUS] = "%s status sc-status DownstreamStatus status_code response_status http_status "
			     "http_status_code response_code resp_status response code",
	[LOG_FIELD_SIZE] = "%b %B body_bytes_sent DownstreamContentSize sc-content-len body_bytes size "
			   "response_size resp_body_size %O bytes_sent sc-bytes bytes_out bytes",
	[LOG_FIELD_REFERRER] = "http_referer http_referrer cs(Referer) cs(Referrer) request_Referer referer "
			       "referrer",
	[LOG_FIELD_AGENT] = "http_user_agent cs(User-Agent) request_User-Agent user_agent "
			    "user_agent_original agent ua",
	[LOG_FIELD_HOST] = "x-host-header http_host cs-host RequestHost vhost virtual_host host %V "
			   "url_domain domain authority server_name %v",
	[LOG_FIELD_ENCODINGS] = "http_accept_encoding cs(Accept-Encoding) request_Accept-Encoding "
				"accept_encoding request_headers",
	[LOG_FIELD_CLIENT] = "%a %h client_ip remote_addr c-ip ClientHost remote_ip remote_address "
			     "client_addr remote_host source_ip src_ip client remote ip http_x_real_ip "
			     "http_x_forwarded_for x_forwarded_for",
	[LOG_FIELD_DATE] = "date",
	[LOG_FIELD_TIME] = "%t time_iso8601 time_local StartUTC msec ts timestamp start_time datetime time",
	[LOG_FIELD_MESSAGE] = "log message msg textPayload line",
	[LOG_FIELD_LEVEL] = "level severity",
	[LOG_FIELD_LOGGER] = "logger",
	[LOG_FIELD_FOREIGN] = "resp_headers response_headers upstream tls ssl kubernetes geoip",
};

/* Returns the key's new length, which stops at the limit: no known name is that long. */
static size_t append_key(char key[NAME_LIMIT_BYTES + 1], size_t length, struct log_span name)
{
	bool is_directive = name.length == 2 && name.text[0] == '%';

	for (size_t i = 0; i < name.length && length < NAME_LIMIT_BYTES; i++) {
		char c = name.text[i];

		if (is_directive || g_ascii_isalnum(c))
			key[length++] = !is_directive && g_ascii_isupper(c) ? c - 'A' + 'a' : c;
	}
	key[length] = '\0';
	return length;
}

/* Each key gives its rank * LOG_FIELD_COUNT + its field, so a missing one gives LOG_FIELD_OTHER. */
static GHashTable *index_spellings(void)
{
	GHashTable *index = g_hash_table_new(g_str_hash, g_str_equal);

	for (unsigned field = LOG_FIELD_OTHER + 1; field < LOG_FIELD_COUNT; field++) {
		g_auto(GStrv) names = g_strsplit(spellings[field], " ", -1);

		for (unsigned rank = 0; names[rank]; rank++) {
			char *key = g_malloc(NAME_LIMIT_BYTES + 1);

			append_key(key, 0, log_span_of(names[rank]));
			if (!g_hash_table_insert(index, key,
						 GUINT_TO_POINTER(rank * LOG_FIELD_COUNT + field)))
				g_error("the field name '%s' is listed twice", names[rank]);
		}
	}
	return index;
}

struct log_name log_name_find(struct log_span scope, struct log_span name)
{
	static GHashTable *index;
	char key[NAME_LIMIT_BYTES + 1];

	if (!index)
		index = index_spellings();
	append_key(key, append_key(key, 0, scope), name);

	unsigned code = GPOINTER_TO_UINT(g_hash_table_lookup(index, key));

	return (struct log_name){code % LOG_FIELD_COUNT, code / LOG_FIELD_COUNT};
}

void log_entry_offer(struct log_entry *entry, struct log_name name, struct log_span value)
{
	if (log_span_has_value(entry->fields[name.field]) &&
	    (!log_span_has_value(value) || entry->ranks[name.field] <= name.rank))
		return;
	entry->fields[name.field] = value;
	entry->ranks[name.field] = name.rank;
}

struct log_span log_span_of(const char *text)
{
	return (struct log_span){text, strlen(text)};
}

bool log_span_has_prefix(struct log_span span, const char *prefix)
{
	return span.text && span.length >= strlen(prefix) && memcmp(span.text, prefix, strlen(prefix)) == 0;
}

bool log_span_contains(struct log_span span, const char *text)
{
	return span.text && memmem(span.text, span.length, text, strlen(text));
}

bool log_span_has_value(struct log_span span)
{
	return span.length > 1 || (span.length == 1 && span.text[0] != '-');
}

const char *log_find_quote(const char *start, const char *end)
{
	for (const char *quote; (quote = memchr(start, '"', end - start)); start = quote + 1) {
		const char *backslashes = quote;

		while (backslashes > start && backslashes[-1] == '\\')
			backslashes--;
		if ((quote - backslashes) % 2 == 0)
			return quote;
	}
	return end;
}
