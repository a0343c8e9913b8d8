#include "replay/sampler.h"

#include "common/each.h"

#include <string.h>

enum {
	BURST_EVENTS = 1 << 20, /* long enough to reach nearly all of a large server's hot code */
	FEWEST_BURSTS = 16,
	FIRST_QUOTA_EVENTS = 8 << 20,
	FIRST_QUOTA_SHARE = 16,     /* or this fraction of a larger budget */
	QUOTA_GROWTH_SHARE = 3,     /* each thinning raises the quota by this fraction of itself */
	EDGE_PHASE_SHARE = 16,      /* start-up and shutdown get this fraction of serving's budget */
	WIDEST_CLOCK_SPACING = 251, /* a prime, so that it favours no kind of site */
	FEWEST_CLOCKS = 64,
	CLOCK_POLLS = 16, /* moving the clock more often would keep the gates out of the caches */
	STRAGGLER_US = 50,
};

static const uint64_t EACH_BYTE = UINT64_MAX / UINT8_MAX;

static uint64_t budget_events(const struct sampler *sampler)
{
	return sampler->serving_budget_events / (sampler->phase == PHASE_SERVING ? 1 : EDGE_PHASE_SHARE);
}

static void set_quota(struct sampler *sampler, uint64_t events)
{
	sampler->quota_events = MIN(events, budget_events(sampler));
}

static uint32_t burst_chunks(const struct sampler *sampler)
{
	return (uint32_t)MIN(BURST_EVENTS, sampler->quota_events / FEWEST_BURSTS) / CHUNK_WORDS;
}

/* The open gates of eight sites, given their `phases`, a byte each. */
static uint64_t gates_for(const struct sampler *sampler, uint64_t phases)
{
	return EACH_BYTE * GATE_OPEN | (~phases >> sampler->phase & EACH_BYTE) * GATE_NEW;
}

static void set_clock_gates(struct sampler *sampler, enum gate bits)
{
	struct slicer_arena *arena = sampler->arena;

	for (uint32_t site = sampler->clock_offset; site < sampler->site_count;
	     site += sampler->clock_spacing)
		atomic_store_explicit(&arena->gates[site],
				      (uint8_t)gates_for(sampler, arena->phases[site]) | bits,
				      memory_order_relaxed);
}

/* Every site takes its turn as a clock, so on average the ticks are a fixed share of all events. */
static void move_clock(struct sampler *sampler)
{
	set_clock_gates(sampler, GATE_OPEN);
	sampler->clock_offset = (sampler->clock_offset + 1) % sampler->clock_spacing;
	set_clock_gates(sampler, GATE_CLOCK);
}

/* While every event is wanted, the clock runs only if the ring has filled up. */
static void pass_over(struct sampler *sampler, uint64_t events)
{
	if (sampler->stride == 1) {
		sampler->run->lost_events += events;
		return;
	}
	sampler->run->skipped_events += events;
	sampler->gap_events -= (int64_t)events;
}

/* About how many events have gone by unrecorded since the last reading. */
static uint64_t read_clock(struct sampler *sampler)
{
	uint64_t events = 0;

	for (int stripe = 0; stripe < CLOCK_STRIPES; stripe++) {
		uint32_t ticks = sampler->arena->clock[stripe].ticks;
		/* Threads that share a stripe can set it back. */
		int32_t elapsed = (int32_t)(ticks - sampler->ticks[stripe]);

		events += (uint64_t)MAX(elapsed, 0) * sampler->clock_spacing;
		sampler->ticks[stripe] = ticks;
	}
	return events;
}

/* A burst misses events until this is done, hence a word at a time. The clock is set too, to be running from
 * the moment that the program ends the burst. */
static void open_gates(struct sampler *sampler)
{
	const uint64_t *phases = (void *)sampler->arena->phases;
	uint64_t *gates = (void *)sampler->arena->gates;
	uint32_t reached = 0;

	for (size_t i = 0; i < sampler->site_count / sizeof *gates; i++) {
		gates[i] = gates_for(sampler, phases[i]);
		if (phases[i])
			reached += (uint32_t)__builtin_popcountll(phases[i] >> sampler->phase & EACH_BYTE);
	}
	/* Where few sites run, sparse clocks would miss them all and a gap would go on unmeasured. */
	sampler->clock_spacing = CLAMP(reached / FEWEST_CLOCKS, 1, WIDEST_CLOCK_SPACING);
	move_clock(sampler);
}

void sampler_add_sites(struct sampler *sampler, uint32_t count)
{
	sampler->site_count += count;
	open_gates(sampler);
}

/* Until there are gaps, the program may run ahead of the collector by the whole ring. */
static void set_limit(struct sampler *sampler)
{
	sampler->arena->limit =
		sampler->drained + (sampler->stride == 1 ? RING_CHUNKS : burst_chunks(sampler));
}

static void begin_burst(struct sampler *sampler)
{
	set_limit(sampler);
	sampler->is_recording = true;
	sampler->arena->burst = ++sampler->burst_number;
	open_gates(sampler);
}

void sampler_begin_phase(struct sampler *sampler, enum phase phase)
{
	sampler->phase = phase;
	sampler->first_burst = sampler->run->bursts->len;
	sampler->phase_events = 0;
	set_quota(sampler, MAX(FIRST_QUOTA_EVENTS, budget_events(sampler) / FIRST_QUOTA_SHARE));
	sampler->stride = 1;
	sampler->gap_events = 0;
	sampler->arena->phase_bit = 1U << phase;
	begin_burst(sampler);
	/* What ran between two phases belongs to neither. */
	read_clock(sampler);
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
	sampler->drained += count;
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
	set_quota(sampler, sampler->quota_events + sampler->quota_events / QUOTA_GROWTH_SHARE);
}

static uint32_t pending_chunks(const struct sampler *sampler)
{
	return MIN(sampler->arena->claimed - sampler->drained, RING_CHUNKS);
}

/* Keeps the next `count` chunks as a burst, unless they fall in a gap. */
static void take_chunks(struct sampler *sampler, uint32_t count)
{
	g_autoptr(GArray) events = drain(sampler, count);

	if (!events->len || sampler->gap_events > 0) {
		pass_over(sampler, events->len);
		return;
	}
	g_ptr_array_add(sampler->run->bursts, burst_new(sampler->phase, events));
	sampler->run->kept_events += events->len;
	sampler->phase_events += events->len;
	sampler->gap_events += (int64_t)(sampler->stride - 1) * events->len;
	while (sampler->phase_events > sampler->quota_events)
		drop_every_second_burst(sampler);
}

/* Takes chunks of a burst that has ended. What a late poll finds is cut into bursts of the usual length. */
static void take_ended_chunks(struct sampler *sampler, uint32_t count)
{
	if (count)
		g_usleep(STRAGGLER_US);
	for (uint32_t parts = MAX(count / burst_chunks(sampler), 1); parts; parts--) {
		uint32_t part = count / parts;

		take_chunks(sampler, part);
		count -= part;
		set_limit(sampler);
	}
}

static void end_burst(struct sampler *sampler)
{
	/* An event that found the ring full is lost, even if the clock saw none after it. */
	if (!atomic_exchange(&sampler->arena->burst, 0) && sampler->is_recording)
		pass_over(sampler, 1);
	sampler->is_recording = false;
	take_ended_chunks(sampler, pending_chunks(sampler));
}

/* Ends a burst and begins the next with no gap, unless the program has just ended it. */
static void renew_burst(struct sampler *sampler)
{
	/* Counted first: a chunk claimed after this holds the next burst's events, or only a few of these. */
	uint32_t count = pending_chunks(sampler), burst = sampler->burst_number++;

	if (atomic_compare_exchange_strong(&sampler->arena->burst, &burst, sampler->burst_number))
		take_ended_chunks(sampler, count);
}

void sampler_poll(struct sampler *sampler)
{
	if (sampler->arena->burst) {
		if (sampler->stride == 1 && pending_chunks(sampler) >= burst_chunks(sampler))
			renew_burst(sampler);
		return;
	}
	end_burst(sampler);
	pass_over(sampler, read_clock(sampler));
	if (sampler->gap_events <= 0)
		begin_burst(sampler);
	else if (++sampler->polls % CLOCK_POLLS == 0)
		move_clock(sampler);
}

void sampler_end_phase(struct sampler *sampler)
{
	pass_over(sampler, read_clock(sampler));
	end_burst(sampler);
}
