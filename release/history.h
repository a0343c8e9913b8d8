/* What past runs of the weekly job came to. It is kept in .slicer, so it outlasts layout.db, and can be read
 * without the lock. */
#pragma once

#include <glib.h>
#include <jansson.h>
#include <stdbool.h>

/* The results of `slicer run --json` (see docs/weekly.md), oldest first; an empty array if there are none. */
json_t *history_load(void);

/* A copy that is fit to keep, with the first line of each message. The further lines quote a server or a
 * command, whose output may hold URLs and secrets. */
json_t *history_abridge(const json_t *result);

/* Adds a result, abridged, and forgets the oldest beyond a fixed number. */
bool history_add(const json_t *result, GError **error);
