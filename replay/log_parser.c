/*
 * Syslog, container runtimes and custom formats all put words of their own before a line. Rather than know
 * each of them, the parser tries every format at the first word, then at the second, and so on. The number
 * of words is limited, so the cost stays linear.
 */
#include "replay/log_parser.h"

#include "replay/log_escape.h"
#include "replay/log_json.h"
#include "replay/log_pasted.h"
#include "replay/log_time.h"

#include <string.h>

enum { PREFIX_LIMIT_WORDS = 32, WRAPPER_LIMIT = 2 };

#define REQUEST_ON "\"$request\" $status $body_bytes_sent \"$http_referer\" \"$http_user_agent\""
#define HAPROXY "$remote_addr [$time] $_ $_ $_ $status $bytes_sent $_ $_ $_ $_ $_ "
#define FIELDS_DIRECTIVE "#Fields:"

/* The first that matches wins. $_ is a field of no use. */
static const struct known_format {
	const char *description;
	enum log_dialect dialect;
	bool guesses_host; /* the word in the host's place may as well be the end of a prefix */
	bool needs_status; /* with so little to go by, any text that quotes something would match */
} known_formats[] = {
	/* Common and combined, which is also the default of nginx and Traefik. */
	{.description = "$remote_addr $_ $_ [$time] " REQUEST_ON},
	{.description = "$remote_addr - $_ $_ [$time] " REQUEST_ON},
	{.description = "$host $remote_addr $_ $_ [$time] " REQUEST_ON, .guesses_host = true},
	{.description = "$remote_addr $_ $_ [$time] $status \"$request\" $body_bytes_sent \"$http_referer\" "
			"\"$http_user_agent\""},
	{.description = "$remote_addr $_ $_ [$time] $host " REQUEST_ON, .guesses_host = true},
	{.description = "$remote_addr - $_ $time_iso8601 " REQUEST_ON},
	/* Older ingress-nginx. */
	{.description = "$remote_addr - [$_] - $_ [$time] " REQUEST_ON},
	/* Apache's ssl_request_log. */
	{.description = "[$time] $remote_addr TLS$_ $_ \"$request\" $body_bytes_sent"},
	/* Nginx Proxy Manager. */
	{.description = "[$time] $_ $_ $status - $request_method $_ $host \"$request_uri\" "
			"[Client $remote_addr] [Length $body_bytes_sent] [$_] \"$http_user_agent\" "
			"\"$http_referer\""},
	{.description = HAPROXY "\"$request\"", .dialect = LOG_DIALECT_HAPROXY},
	{.description = HAPROXY "{$_} \"$request\"", .dialect = LOG_DIALECT_HAPROXY},
	/* A classic load balancer. An application load balancer puts one word before the same fields. */
	{.description = "$time $_ $remote_addr $_ $_ $_ $_ $status $_ $_ $bytes_sent \"$request\" "
			"\"$http_user_agent\"",
	 .dialect = LOG_DIALECT_AWS},
	/* The default columns of IIS and CloudFront, for lines that have lost their #Fields. */
	{.description = "$date $time $_ $method $path $query $_ $_ $client $agent $referer $status $_",
	 .dialect = LOG_DIALECT_W3C,
	 .needs_status = true},
	{.description =
		 "$date\t$time\t$_\t$bytes\t$client\t$method\t$host\t$path\t$status\t$referer\t$agent\t"
		 "$query\t$_\t$_\t$_\t$x_host_header\t$_",
	 .dialect = LOG_DIALECT_CLOUDFRONT},
	{.description = REQUEST_ON, .needs_status = true},
};

/* What gives away a line of an error log, which containers mix with the access log. */
static const char *const message_marks[] = {
	"emerg] ", "alert] ", "crit] ",   "error] ", "warn] ", "notice] ", "info] ",      "debug] ",
	"AH00",    "level=",  "haproxy[", "\tINFO",  "\tWARN", "\tERROR",  "entrypoint.",
};

enum separator { SEPARATOR_TAB, SEPARATOR_SPACE, SEPARATOR_COUNT };

struct log_parser {
	struct log_format *own;                      /* or NULL */
	struct log_format *columns[SEPARATOR_COUNT]; /* from the last #Fields, or NULL */
	struct log_format *known[G_N_ELEMENTS(known_formats)];
	GString *unwrapped[WRAPPER_LIMIT];
};

struct log_parser *log_parser_new(const char *own_format, GError **error)
{
	struct log_format *own = own_format ? log_pasted_compile(own_format, error) : NULL;

	if (own_format && !own)
		return NULL;

	struct log_parser *parser = g_new0(struct log_parser, 1);

	parser->own = own;
	for (size_t i = 0; i < G_N_ELEMENTS(known_formats); i++)
		parser->known[i] =
			log_format_new(known_formats[i].description, known_formats[i].dialect, NULL);
	for (size_t i = 0; i < WRAPPER_LIMIT; i++)
		parser->unwrapped[i] = g_string_new("");
	return parser;
}

void log_parser_end_file(struct log_parser *parser)
{
	for (size_t i = 0; i < SEPARATOR_COUNT; i++)
		g_clear_pointer(&parser->columns[i], log_format_free);
}

void log_parser_free(struct log_parser *parser)
{
	log_parser_end_file(parser);
	g_clear_pointer(&parser->own, log_format_free);
	for (size_t i = 0; i < G_N_ELEMENTS(known_formats); i++)
		log_format_free(parser->known[i]);
	for (size_t i = 0; i < WRAPPER_LIMIT; i++)
		g_string_free(parser->unwrapped[i], TRUE);
	g_free(parser);
}

static struct log_span drop(struct log_span span, size_t bytes)
{
	return (struct log_span){span.text + bytes, span.length - bytes};
}

static size_t count_leading(struct log_span span, const char *bytes)
{
	size_t count = 0;

	while (count < span.length && span.text[count] && strchr(bytes, span.text[count]))
		count++;
	return count;
}

static struct log_span next_word(struct log_span rest)
{
	while (rest.length > 0 && rest.text[0] != ' ' && rest.text[0] != '\t')
		rest = drop(rest, 1);
	return drop(rest, count_leading(rest, " \t"));
}

/* grep writes "FILE:" or "FILE:NUMBER:" with no space after it. "HOST:PORT " must stay. */
static struct log_span drop_file_name(struct log_span line)
{
	size_t length = 0;
	bool has_mark = false;

	for (; length < line.length && line.text[length] != ':'; length++) {
		char c = line.text[length];

		if (!g_ascii_isalnum(c) && c != '.' && c != '_' && c != '-' && c != '/')
			return line;
		has_mark |= c == '.' || c == '_';
	}
	if (!has_mark || length == line.length)
		return line;

	struct log_span rest = drop(line, length + 1);
	struct log_span after_number = drop(rest, count_leading(rest, G_CSET_DIGITS));

	if (log_span_has_prefix(after_number, " "))
		return line;
	return after_number.text > rest.text && log_span_has_prefix(after_number, ":") ? drop(after_number, 1)
										       : rest;
}

/* "date cs-method" becomes the format "${date} ${cs-method}". The directive does not name its separator. */
static void declare_columns(struct log_parser *parser, struct log_span list)
{
	g_autofree char *text = g_strndup(list.text, list.length);
	g_auto(GStrv) names = g_strsplit_set(text, " \t", -1);
	enum log_dialect dialect = strstr(text, "x-edge-") ? LOG_DIALECT_CLOUDFRONT : LOG_DIALECT_W3C;

	log_parser_end_file(parser);
	for (size_t i = 0; i < SEPARATOR_COUNT; i++) {
		g_autoptr(GString) description = g_string_new("");

		for (char **name = names; *name; name++)
			if (**name)
				g_string_append_printf(description, "${%s}%c", *name,
						       i == SEPARATOR_TAB ? '\t' : ' ');
		parser->columns[i] = log_format_new(g_strchomp(description->str), dialect, NULL);
	}
}

/* "shop.example" and "shop:443" pass; "nginx:", "stdout" and a proxy's address do not. */
static bool looks_like_host(struct log_span word)
{
	bool has_letter = false, has_mark = false;

	for (size_t i = 0; i < word.length; i++) {
		has_letter |= g_ascii_isalpha(word.text[i]);
		has_mark |= word.text[i] == '.' || word.text[i] == ':';
	}
	return (has_letter && has_mark) || log_span_has_prefix(word, "localhost");
}

static enum log_match match_known(const struct log_parser *parser, size_t index, struct log_span text,
				  struct log_entry *entry)
{
	const struct known_format *known = &known_formats[index];
	enum log_match match = log_format_match(parser->known[index], text, entry);

	if (known->needs_status && (match != LOG_MATCH_FOUND || entry->fields[LOG_FIELD_STATUS].length != 3))
		return LOG_MATCH_NONE;
	if (match == LOG_MATCH_FOUND && known->guesses_host &&
	    !looks_like_host(entry->fields[LOG_FIELD_HOST]))
		entry->fields[LOG_FIELD_HOST] = (struct log_span){0};
	return match;
}

/* Tries the next format unless one has matched, and returns the better of the two results. */
static enum log_match try_format(enum log_match best, const struct log_format *format, struct log_span text,
				 struct log_entry *entry)
{
	enum log_match match =
		format && best != LOG_MATCH_FOUND ? log_format_match(format, text, entry) : best;

	return MAX(best, match);
}

static enum log_match match_formats(const struct log_parser *parser, struct log_span text,
				    struct log_entry *entry)
{
	enum log_match best = LOG_MATCH_NONE;

	for (size_t i = 0; i < SEPARATOR_COUNT; i++)
		best = try_format(best, parser->columns[i], text, entry);
	for (size_t i = 0; i < G_N_ELEMENTS(known_formats) && best != LOG_MATCH_FOUND; i++) {
		enum log_match match = match_known(parser, i, text, entry);

		best = MAX(best, match);
	}
	return best;
}

static bool begins_object(struct log_span text)
{
	return log_span_has_prefix(text, "{") &&
	       log_span_has_prefix(drop(text, 1 + count_leading(drop(text, 1), " ")), "\"");
}

/* Caddy repeats a request in its error log and its proxy's, and logs those of its admin port. */
static bool is_other_logger(struct log_span logger)
{
	return (log_span_has_prefix(logger, "http.") && !log_span_has_prefix(logger, "http.log.access")) ||
	       log_span_has_prefix(logger, "admin");
}

static enum log_match read_line(struct log_parser *parser, struct log_span whole, size_t wrappers,
				struct log_entry *entry);

static enum log_match read_wrapped(struct log_parser *parser, size_t wrappers, struct log_entry *entry)
{
	GString *line = g_string_truncate(parser->unwrapped[wrappers], 0);
	struct log_span time = entry->fields[LOG_FIELD_TIME];

	log_escape_decode(entry, LOG_FIELD_MESSAGE, line);
	while (line->len > 0 && g_ascii_isspace(line->str[line->len - 1]))
		g_string_truncate(line, line->len - 1);

	enum log_match match =
		read_line(parser, (struct log_span){line->str, line->len}, wrappers + 1, entry);

	if (!entry->fields[LOG_FIELD_TIME].text)
		entry->fields[LOG_FIELD_TIME] = time;
	return match;
}

static enum log_match read_object(struct log_parser *parser, struct log_span text, size_t wrappers,
				  struct log_entry *entry)
{
	const struct log_span *fields = entry->fields;
	bool whole = log_json_scan(text, entry);
	bool has_method = fields[LOG_FIELD_METHOD].text, has_level = fields[LOG_FIELD_LEVEL].text;

	if (is_other_logger(fields[LOG_FIELD_LOGGER]))
		return LOG_MATCH_MESSAGE;
	if (fields[LOG_FIELD_REQUEST].text || (has_method && fields[LOG_FIELD_TARGET].text))
		return LOG_MATCH_FOUND;
	/* A path's query may have been in the part that is lost. */
	if (!whole)
		return LOG_MATCH_CUT;
	if (has_method && fields[LOG_FIELD_PATH].text)
		return LOG_MATCH_FOUND;

	enum log_match match = fields[LOG_FIELD_MESSAGE].text && wrappers < WRAPPER_LIMIT
				       ? read_wrapped(parser, wrappers, entry)
				       : LOG_MATCH_NONE;

	return match == LOG_MATCH_NONE && has_level ? LOG_MATCH_MESSAGE : match;
}

/* The words before a match may hold the time that it lacks, and the logger of Caddy's console encoding. */
static enum log_match read_prefix(struct log_span prefix, struct log_entry *entry)
{
	for (struct log_span word = prefix; word.length > 0; word = next_word(word)) {
		struct log_span time = drop(word, count_leading(word, "["));

		if (word.text > prefix.text && word.text[-1] == '\t' && is_other_logger(word))
			return LOG_MATCH_MESSAGE;
		if (!entry->fields[LOG_FIELD_TIME].text && log_time_parse(time) > 0)
			entry->fields[LOG_FIELD_TIME] = time;
	}
	return LOG_MATCH_FOUND;
}

static enum log_match read_other(struct log_parser *parser, struct log_span line)
{
	if (log_span_has_prefix(line, FIELDS_DIRECTIVE))
		declare_columns(parser, drop(line, strlen(FIELDS_DIRECTIVE)));
	if (log_span_has_prefix(line, "#"))
		return LOG_MATCH_DIRECTIVE;
	for (size_t i = 0; i < G_N_ELEMENTS(message_marks); i++)
		if (log_span_contains(line, message_marks[i]))
			return LOG_MATCH_MESSAGE;
	return LOG_MATCH_NONE;
}

static enum log_match read_line(struct log_parser *parser, struct log_span whole, size_t wrappers,
				struct log_entry *entry)
{
	struct log_span line = drop_file_name(drop(whole, count_leading(whole, " \t"))), rest = line;
	enum log_match best = LOG_MATCH_NONE;

	/* The server's own format may begin with what looks like a file's name. */
	if (line.text != whole.text && try_format(best, parser->own, line, entry) != LOG_MATCH_FOUND &&
	    try_format(best, parser->own, whole, entry) == LOG_MATCH_FOUND)
		return LOG_MATCH_FOUND;
	if (log_span_has_prefix(line, "#"))
		return read_other(parser, line);
	for (size_t words = 0; words < PREFIX_LIMIT_WORDS && rest.length > 0;
	     words++, rest = next_word(rest)) {
		bool is_object = begins_object(rest);

		best = try_format(best, parser->own, rest, entry);
		if (best != LOG_MATCH_FOUND) {
			enum log_match match = is_object ? read_object(parser, rest, wrappers, entry)
							 : match_formats(parser, rest, entry);

			best = MAX(best, match);
		}
		if (best == LOG_MATCH_FOUND)
			return read_prefix((struct log_span){line.text, rest.text - line.text}, entry);
		if (is_object)
			break;
	}
	return best != LOG_MATCH_NONE ? best : read_other(parser, line);
}

enum log_match log_parser_read(struct log_parser *parser, struct log_span line, struct log_entry *entry)
{
	return read_line(parser, line, 0, entry);
}
