/* Any format and any log give only requests that are safe to send. The input is a format, a NUL and a log. */
#include "replay/log_reader.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const char *data, size_t size_bytes);

static void check_text(const char *text)
{
	for (; text && *text; text++)
		g_assert(!g_ascii_iscntrl(*text));
}

static void check_request(const struct request *request)
{
	const char *host = request->host;

	g_assert(request_is_method(request->method) && !g_str_equal(request->method, "CONNECT"));
	g_assert(request->target[0] == '/' ||
		 (g_str_equal(request->target, "*") && g_str_equal(request->method, "OPTIONS")));
	g_assert(!strchr(request->target, ' '));
	g_assert(!host || (g_ascii_isalnum(*host) &&
			   !host[strspn(host, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS ".-_")]));
	g_assert(request->version <= REQUEST_HTTP_2 && request->status < REQUEST_STATUS_LIMIT);
	g_assert(request->time_s >= 0 && request->line > 0);
	check_text(request->target);
	check_text(request->referrer);
	check_text(request->agent);
	check_text(request->encodings);
}

static void check_log(const char *path, const char *format)
{
	char *paths[] = {(char *)path, NULL};
	g_auto(GStrv) methods = log_methods_parse(LOG_DEFAULT_METHODS ",CONNECT", NULL);
	g_autoptr(GError) error = NULL;
	g_autoptr(LogReader) reader = log_reader_open(
		&(struct log_options){.paths = paths, .methods = methods, .format = format}, &error);
	uint64_t lines = 0;

	g_assert(!reader != !error);
	if (!reader)
		return;
	for (const struct request *request; (request = log_reader_next(reader, NULL)); lines++)
		check_request(request);
	for (size_t i = 0; i < LOG_SKIP_CAUSE_COUNT; i++)
		lines += log_reader_counts(reader)->skips[i].lines;
	g_assert(lines == log_reader_counts(reader)->lines);
}

int LLVMFuzzerTestOneInput(const char *data, size_t size_bytes)
{
	g_autofree char *format = g_strndup(data, size_bytes);
	size_t log_start = MIN(strlen(format) + 1, size_bytes);
	int descriptor = memfd_create("log", 0);
	g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", descriptor);

	if (write(descriptor, data + log_start, size_bytes - log_start) < 0)
		abort();
	check_log(path, *format ? format : NULL);
	close(descriptor);
	return 0;
}
