/* What training records, as the collector hands it to the store and the store to the miner. */
#pragma once

#include "common/cleanup.h"
#include "common/site.h"

#include <stdbool.h>

enum grain { GRAIN_FUNCTION, GRAIN_BLOCK, GRAINS };
enum phase { PHASE_START_UP, PHASE_SERVING, PHASE_SHUTDOWN, PHASES };

extern const char *const grain_names[GRAINS];
/* Function grain for any name but block grain's, or NULL. */
enum grain grain_named(const char *name);

/* Stands between the events of two threads. Every other value is an event's number. */
enum { THREAD_BREAK = 0 };

/* An unbroken stretch of events, one thread after another, kept compressed. */
struct burst {
	enum phase phase;
	uint64_t event_count;
	GBytes *packed;
};

/* Packs a GArray of uint32_t. */
struct burst *burst_new(enum phase phase, const GArray *events);

/* A GBytes of uint32_t. Dies if the burst is damaged. */
GBytes *burst_unpack(const struct burst *burst);

/* A site that a run reached in one linked file. The strings are interned. */
struct hit {
	uint32_t event; /* the number that stands for it in this run's bursts */
	const char *file, *object, *symbol, *callees;
	uint64_t shape;
	uint32_t site;  /* within the function */
	uint8_t phases; /* bit N: reached in phase N, whether or not a burst saw it */
	uint64_t count; /* within bursts */
};

/* One training run. */
struct run {
	GArray *hits;      /* struct hit, by ascending event */
	GPtrArray *bursts; /* in the order of time */
	uint64_t kept_events;
	uint64_t skipped_events; /* between bursts, estimated */
	uint64_t lost_events;    /* within bursts, for lack of room */

	/* From the store; see schema.sql. */
	int64_t uid, finished_at_s;
	uint64_t recorded_events, later_runs;
};

struct run *run_new(void);
void run_free(struct run *run);
DEFINE_OWNED(run)
