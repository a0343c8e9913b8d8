/* Anyone on the network can write into a log, and libcurl sends what it is given unchecked. */
#include "replay/request.h"

#include <glib.h>
#include <string.h>

static bool has_control_byte(const char *text, size_t length)
{
	bool found = false;

	/* With no branch and no table, this is the fastest for the usual text, which has none. */
	for (size_t i = 0; i < length; i++)
		found |= ((guchar)text[i] < ' ') | (text[i] == '\x7F');
	return found;
}

/* RFC 9110, 5.6.2. */
bool request_is_method(const char *text)
{
	for (const char *c = text; *c; c++)
		if (!g_ascii_isalnum(*c) && !strchr("!#$%&'*+-.^_`|~", *c))
			return false;
	return *text != '\0';
}

const char *request_header_value(const char *text, size_t length)
{
	if (length == 0 || (length == 1 && *text == '-') || has_control_byte(text, length))
		return NULL;
	return text;
}

/* "http://host/a?b" gives "/a?b", and "http://host?b" gives "/?b". NULL if there is no path to be had. */
static char *origin_form(char *target)
{
	if (*target == '/')
		return target;
	if (g_ascii_strncasecmp(target, "http://", strlen("http://")) != 0 &&
	    g_ascii_strncasecmp(target, "https://", strlen("https://")) != 0)
		return NULL;

	char *host = strchr(target, '/') + strlen("//");
	char *path = host + strcspn(host, "/?#");

	if (*path != '/')
		*--path = '/';
	return path;
}

/* HTTP/0.9 names no version, so NULL passes. */
static bool is_version(const char *text)
{
	return !text || (g_str_has_prefix(text, "HTTP/") && !strchr(text, ' '));
}

static enum request_version read_version(const char *text)
{
	const char *number = text ? text + strlen("HTTP/") : "";

	if (*number >= '2' && *number <= '9')
		return REQUEST_HTTP_2;
	return g_str_equal(number, "1.0") ? REQUEST_HTTP_1_0 : REQUEST_HTTP_1_1;
}

enum request_verdict request_parse_line(struct request *request, char *line, size_t length)
{
	bool unsafe = has_control_byte(line, length);
	char *method = strsep(&line, " ");
	char *target = strsep(&line, " ");

	if (!target || !request_is_method(method))
		return REQUEST_MALFORMED;
	if (unsafe)
		return REQUEST_UNSAFE;
	if (!is_version(line))
		return REQUEST_MALFORMED;
	if (g_ascii_strcasecmp(method, "CONNECT") == 0)
		return REQUEST_TUNNEL;

	bool whole_server = g_str_equal(target, "*") && g_str_equal(method, "OPTIONS");

	request->method = method;
	request->version = read_version(line);
	request->target = whole_server ? target : origin_form(target);
	return request->target ? REQUEST_VALID : REQUEST_MALFORMED;
}
