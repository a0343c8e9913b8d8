/* The escapes that servers write into their logs. */
#pragma once

#include "replay/log_entry.h"

#include <glib.h>

/* Appends the field as the client sent it, which may be any bytes. An unknown escape stands for itself. */
void log_escape_decode(const struct log_entry *entry, enum log_field field, GString *out);
