/* Finds the format of each line by itself, so that formats may be mixed. */
#pragma once

#include "replay/log_entry.h"

#include <glib.h>

struct log_parser;

/* `own_format` is for log_pasted_compile(), and is tried before the known formats. It may be NULL. */
struct log_parser *log_parser_new(const char *own_format, GError **error);
void log_parser_free(struct log_parser *parser);

/* Forgets the columns that a W3C file declared. */
void log_parser_end_file(struct log_parser *parser);

/* The entry points into the line or the parser, until the next call. */
enum log_match log_parser_read(struct log_parser *parser, struct log_span line, struct log_entry *entry);
