/* Decides when traced programs record, and moves their events out of the arena (runtime/arena.h).
 *
 * Every event is kept until a phase has used its quota. Then every second burst is dropped and the gaps
 * between new bursts are lengthened to match, again and again, so that the bursts stay spread evenly over
 * all the work that the program has done. The quota starts small and grows towards the budget each time, so
 * that little is recorded only to be dropped.
 *
 * The program ends a burst by itself, so a late poll can only lengthen a gap, which the next gaps make up
 * for. */
#pragma once

#include "common/trace.h"
#include "runtime/arena.h"

struct sampler {
	struct slicer_arena *arena;
	uint32_t site_count; /* gates handed out so far */
	struct run *run;     /* borrowed; gains the bursts and the counts of events */
	uint64_t serving_budget_events;

	enum phase phase;
	uint32_t first_burst; /* of this phase, in run->bursts */
	uint64_t phase_events, quota_events;
	uint32_t stride; /* one burst is kept in this many bursts' worth of events */
	uint32_t burst_number;
	bool is_recording; /* as far as the last poll knew */
	uint32_t drained;
	int64_t gap_events;     /* still to go by before the next burst */
	uint32_t clock_spacing; /* between bursts, one site in this many counts its hits */
	uint32_t clock_offset, polls;
	uint32_t ticks[CLOCK_STRIPES]; /* as last read */
};

/* Starts the first burst of `phase`. Any earlier phase must have been ended. */
void sampler_begin_phase(struct sampler *sampler, enum phase phase);
void sampler_end_phase(struct sampler *sampler);

/* Hands out `count` more gates, open. It is a multiple of eight. */
void sampler_add_sites(struct sampler *sampler, uint32_t count);

/* Call every SAMPLER_POLL_MS. */
void sampler_poll(struct sampler *sampler);
enum { SAMPLER_POLL_MS = 1 };
