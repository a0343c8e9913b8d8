#include "common/diag.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { PROGRESS_INTERVAL_US = 100000, PROGRESS_COLUMNS = 78 };

static bool progress_shown;
static void (*diverted)(bool is_fatal, const char *message);

void diag_divert(void (*listener)(bool is_fatal, const char *message))
{
	diverted = listener;
}

void progress_clear(void)
{
	if (progress_shown)
		fputs("\r\033[K", stderr);
	progress_shown = false;
}

void progress(const char *format, ...)
{
	static gint64 next_us;
	static const char *last_format;
	gint64 now_us = g_get_monotonic_time();

	if (format == last_format && now_us < next_us)
		return;
	last_format = format;
	next_us = now_us + PROGRESS_INTERVAL_US;
	if (!isatty(STDERR_FILENO))
		return;

	char line[PROGRESS_COLUMNS];
	va_list arguments;

	va_start(arguments, format);
	g_vsnprintf(line, sizeof line, format, arguments);
	va_end(arguments);
	fprintf(stderr, "\r\033[K%s", line);
	progress_shown = true;
}

G_GNUC_PRINTF(2, 0) static void say(const char *prefix, const char *format, va_list arguments)
{
	g_autofree char *message = g_strdup_vprintf(format, arguments);

	progress_clear();
	if (diverted)
		diverted(!*prefix, message);
	else
		fprintf(stderr, "slicer: %s%s\n", prefix, message);
}

#define SAY(prefix, format)                     \
	do {                                    \
		va_list arguments;              \
		va_start(arguments, format);    \
		say(prefix, format, arguments); \
		va_end(arguments);              \
	} while (0)

void die(const char *format, ...)
{
	SAY("", format);
	exit(EXIT_FAILURE);
}

void die_usage(const char *format, ...)
{
	SAY("", format);
	exit(EXIT_MISUSE);
}

void warn(const char *format, ...)
{
	SAY("warning: ", format);
}
