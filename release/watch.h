/* Samples a live server that has no tracers. */
#pragma once

#include <glib.h>
#include <stdint.h>

/* The share, from 0 to 1, of the server's time in its own code that falls outside the serving code of the
 * layout in the database `layout`. `server` is as for protector_new(). Below 0, with `error` set, if it
 * cannot be told, as when sampling is denied or the server is idle. */
double watch_measure_drift(const char *server, const char *layout, int64_t duration_s, GError **error);
