/* A log format, written with Apache's %-directives or nginx's $-variables, and compiled to a matcher. */
#pragma once

#include "replay/log_entry.h"

#include <glib.h>

struct log_format;

/* Fails, saying why, unless the description gives a request and its fields can be told apart. */
struct log_format *log_format_new(const char *description, enum log_dialect dialect, GError **error);
void log_format_free(struct log_format *format);

typedef struct log_format LogFormat;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LogFormat, log_format_free)

/* Whether the text holds one of nginx's variables. If not, it is read as Apache's. */
bool log_format_is_nginx(const char *text);

/*
 * A line matches if it fits as far as the end of its request; later fields are filled for as long as it
 * goes on fitting. So a format also reads its shorter forms, cut lines, and lines with extra fields.
 * Gives LOG_MATCH_FOUND, LOG_MATCH_CUT or LOG_MATCH_NONE; the entry is of use only with the first.
 */
enum log_match log_format_match(const struct log_format *format, struct log_span line,
				struct log_entry *entry);
