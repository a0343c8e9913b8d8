/* Diagnostics. Everything here goes to stderr, so that stdout holds results alone. */
#pragma once

#include <glib.h>
#include <stdbool.h>

enum { EXIT_MISUSE = 2 };

/* The one GError domain: callers tell the user a message and never branch on a code. */
#define SLICER_ERROR g_quark_from_static_string("slicer")

/* Prints "slicer: MESSAGE" and exits with 1. Exit handlers stop whatever was started. */
G_NORETURN void die(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* The same for a wrong command line, with EXIT_MISUSE. */
G_NORETURN void die_usage(const char *format, ...) G_GNUC_PRINTF(1, 2);

void warn(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* From now on, errors and warnings go to `listener` and are not printed. */
void diag_divert(void (*listener)(bool is_fatal, const char *message));

/* Replaces the status line when stderr is a terminal. Cheap enough to call for every item. */
void progress(const char *format, ...) G_GNUC_PRINTF(1, 2);
void progress_clear(void);
