/* Reads a run a stretch at a time. Every stretch counts towards its units' heat, but only an even sample is
 * kept, so the miner's later passes take a bounded time and memory however long the training was. */
#pragma once

#include "miner/program.h"

/* Touches the units that the events stand for. Each burst begins with a THREAD_BREAK. */
typedef void event_reader(void *reader, const uint32_t *events, size_t count, enum phase phase);

/* The share of the runs' serving stretches to keep. */
double stretches_choose_share(const GPtrArray *runs);

/* Runs are read oldest first. Which stretches are kept depends on the run and the share alone. */
void stretches_read(const struct run *run, double share, const GPtrArray *programs, event_reader *read,
		    void *reader);
