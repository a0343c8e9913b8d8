/* A format as it stands in a server's configuration. */
#pragma once

#include "replay/log_format.h"

/*
 * Compiles a LogFormat or log_format directive, or any part of one that holds the format: the directive's
 * word, the format's name, the outer quotes and the semicolon may each be left out.
 */
struct log_format *log_pasted_compile(const char *text, GError **error);
