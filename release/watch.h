/* Samples a live server that has no tracers. */
#pragma once

#include "common/process.h"
#include "release/drift.h"

enum { WATCH_DEFAULT_S = 30 };

/* What was seen of a server, its workers included. */
struct watch {
	GPtrArray *layouts; /* empty without a database */
	struct code_map *map;
	struct drift *drift;
	bool has_ended; /* the server, before the time was up */

	double duration_s;
	struct usage usage; /* in that time */

	unsigned process_count, thread_count; /* the most at one time */
	uint64_t resident_kib; /* of its own code at the start, with a page that processes share counted once
				*/
};

/* `server` is as for protector_new(), and `layout` is a database that need not exist. NULL, with `error` set,
 * if the server cannot be sampled. */
struct watch *watch_run(const char *server, const char *layout, int64_t duration_s, GError **error);
void watch_free(struct watch *watch);
DEFINE_OWNED(watch)

/* The share, from 0 to 1, of the server's time in its own code that falls outside the serving code of the
 * layout in the database `layout`. `server` is as for protector_new(). Below 0, with `error` set, if it
 * cannot be told, as when sampling is denied or the server is idle. */
double watch_measure_drift(const char *server, const char *layout, int64_t duration_s, GError **error);
