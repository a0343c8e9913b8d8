#include "replay/sampler.h"

#include "common/each.h"

#include <string.h>

enum {
	BURST_EVENTS = 1 << 20, /* long enough to reach nearly all of a large server's hot code */
	FEWEST_BURSTS = 16,
	EDGE_PHASE_SHARE = 16,     /* start-up and shutdown get this fraction of serving's budget */
	WIDEST_CLOCK_SPACING = 61, /* a prime, so that it favours no kind of site */
	FEWEST_CLOCKS = 64,
	CLOCK_POLLS = 16, /* moving the clock more often would keep the gates out of the caches */
	STRAGGLER_US = 50,
};

static uint64_t budget_events(const struct sampler *sampler)
{
	return sampler->serving_budget_events / (sampler->phase == PHASE_SERVING ? 1 : EDGE_PHASE_SHARE);
}

static void open_gates(struct sampler *sampler, uint32_t first)
{
	memset((void *)&sampler->arena->gates[first], GATE_OPEN, sampler->site_count - first);
}

void sampler_add_sites(struct sampler *sampler, uint32_t count)
{
	sampler->site_count += count;
	open_gates(sampler, sampler->site_count - count);
}

static void begin_burst(struct sampler *sampler)
{
	sampler->arena->burst = ++sampler->burst_number;
	open_gates(sampler, 0);
}

void sampler_begin_phase(struct sampler *sampler, enum phase phase)
{
	sampler->phase = phase;
	sampler->first_burst = sampler->run->bursts->len;
	sampler->phase_events = 0;
	sampler->stride = 1;
	sampler->gap_events = 0;
	sampler->arena->phase_bit = 1U << phase;
	begin_burst(sampler);
}

struct chunk {
	uint32_t thread, age;
	uint32_t *words;
};

static int compare_chunks(const void *left, const void *right)
{
	const struct chunk *a = left, *b = right;

	return a->thread != b->thread ? COMPARE(a->thread, b->thread) : COMPARE(a->age, b->age);
}

/* Empties `count` chunks into one list of events, thread by thread. */
static GArray *drain(struct sampler *sampler, uint32_t count)
{
	g_autoptr(GArray) chunks = g_array_sized_new(FALSE, FALSE, sizeof(struct chunk), count);
	GArray *events = g_array_sized_new(FALSE, FALSE, sizeof(uint32_t), count * CHUNK_WORDS);

	for (uint32_t age = 0; age < count; age++) {
		uint32_t *words = sampler->arena->ring[(sampler->drained + age) % RING_CHUNKS];

		g_array_append_vals(chunks, &(struct chunk){words[0], age, words}, 1);
	}
	g_array_sort(chunks, compare_chunks);
	FOR_EACH (struct chunk, chunk, chunks) {
		uint32_t end = CHUNK_WORDS;

		while (end > 1 && !chunk->words[end - 1])
			end--;
		if (events->len && chunk->thread != chunk[-1].thread)
			g_array_append_vals(events, &(uint32_t){THREAD_BREAK}, 1);
		g_array_append_vals(events, chunk->words + 1, end - 1);
		memset(chunk->words, 0, sizeof sampler->arena->ring[0]);
	}
	sampler->arena->drained = sampler->drained += count;
	return events;
}

static void drop_every_second_burst(struct sampler *sampler)
{
	struct run *run = sampler->run;

	for (uint32_t i = sampler->first_burst + 1; i < run->bursts->len; i++) {
		const struct burst *burst = run->bursts->pdata[i];

		sampler->phase_events -= burst->event_count;
		run->kept_events -= burst->event_count;
		run->skipped_events += burst->event_count;
		g_ptr_array_remove_index(run->bursts, i);
	}
	sampler->stride *= 2;
}

static uint32_t pending_chunks(const struct sampler *sampler)
{
	return MIN(sampler->arena->claimed - sampler->drained, RING_CHUNKS);
}

/* A burst grows until the next poll, which on a busy machine can be late enough to overrun the budget. */
static void trim_burst(struct sampler *sampler, GArray *events)
{
	uint32_t kept = (uint32_t)MIN(events->len, budget_events(sampler) / 2);

	sampler->run->skipped_events += events->len - kept;
	sampler->gap_events -= events->len - kept;
	g_array_set_size(events, kept);
}

/* Ends the current burst. With `keep_recording`, the next one follows with no gap. */
static void end_burst(struct sampler *sampler, bool keep_recording)
{
	/* Counted first: a chunk claimed after this holds the next burst's events, or only a few of these. */
	uint32_t count = pending_chunks(sampler);

	sampler->arena->burst = keep_recording ? ++sampler->burst_number : 0;
	g_usleep(STRAGGLER_US);

	g_autoptr(GArray) events = drain(sampler, keep_recording ? count : pending_chunks(sampler));

	sampler->run->lost_events += atomic_exchange(&sampler->arena->lost, 0);
	if (!events->len)
		return;
	trim_burst(sampler, events);
	g_ptr_array_add(sampler->run->bursts, burst_new(sampler->phase, events));
	sampler->run->kept_events += events->len;
	sampler->phase_events += events->len;
	sampler->gap_events += (int64_t)(sampler->stride - 1) * events->len;
	while (sampler->phase_events > budget_events(sampler))
		drop_every_second_burst(sampler);
}

static void set_clock_gates(struct sampler *sampler, enum gate value)
{
	for (uint32_t site = sampler->clock_offset; site < sampler->site_count;
	     site += sampler->clock_spacing)
		atomic_store_explicit(&sampler->arena->gates[site], value, memory_order_relaxed);
}

/* Every site takes its turn as a clock, so on average the ticks are a fixed share of all events. */
static void move_clock(struct sampler *sampler)
{
	set_clock_gates(sampler, GATE_OPEN);
	sampler->clock_offset = (sampler->clock_offset + 1) % sampler->clock_spacing;
	set_clock_gates(sampler, GATE_CLOCK);
}

/* Where few sites run, sparse clocks would miss them all and a gap would go on unmeasured. */
static void start_clock(struct sampler *sampler)
{
	uint32_t reached = 0;

	for (uint32_t site = 0; site < sampler->site_count; site++)
		reached += sampler->arena->phases[site] >> sampler->phase & 1;
	sampler->clock_spacing = CLAMP(reached / FEWEST_CLOCKS, 1, WIDEST_CLOCK_SPACING);
	move_clock(sampler);
}

static void read_clock(struct sampler *sampler)
{
	for (int stripe = 0; stripe < CLOCK_STRIPES; stripe++) {
		int64_t events = (int64_t)atomic_exchange(&sampler->arena->clock[stripe].ticks, 0) *
				 sampler->clock_spacing;

		sampler->gap_events -= events;
		sampler->run->skipped_events += (uint64_t)events;
	}
}

void sampler_poll(struct sampler *sampler)
{
	uint64_t burst_events = MIN(BURST_EVENTS, budget_events(sampler) / FEWEST_BURSTS);

	if (!sampler->arena->burst) {
		read_clock(sampler);
		if (sampler->gap_events <= 0)
			begin_burst(sampler);
		else if (++sampler->polls % CLOCK_POLLS == 0)
			move_clock(sampler);
	} else if (pending_chunks(sampler) > burst_events / CHUNK_WORDS) {
		bool has_gap = sampler->stride > 1;

		if (has_gap) {
			sampler->arena->burst = 0;
			start_clock(sampler);
		}
		end_burst(sampler, !has_gap);
	}
}

void sampler_end_phase(struct sampler *sampler)
{
	read_clock(sampler);
	end_burst(sampler, false);
}
