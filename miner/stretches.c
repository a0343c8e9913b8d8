#include "miner/stretches.h"

#include "common/each.h"

enum { STRETCH_EVENTS = 1 << 20, KEPT_EVENTS = 32 << 20 };

double stretches_choose_share(const GPtrArray *runs)
{
	uint64_t count = 0;

	FOR_EACH_POINTER (struct run, run, runs)
		FOR_EACH_POINTER (struct burst, burst, run->bursts)
			count += burst->phase == PHASE_SERVING ? burst->event_count : 0;
	return (double)KEPT_EVENTS / (double)MAX(count, KEPT_EVENTS);
}

static void end_stretch(struct program *program, enum phase phase, bool is_kept)
{
	GArray *touches = program->touches;

	if (phase == PHASE_SERVING)
		*(is_kept ? &program->kept_touches : &program->dropped_touches) += touches->len;
	if (phase == PHASE_SERVING && is_kept && touches->len)
		g_ptr_array_add(program->stretches,
				g_array_append_vals(g_array_new(FALSE, FALSE, sizeof(uint32_t)),
						    touches->data, touches->len));
	g_array_set_size(touches, 0);
	program->last_touched = NO_UNIT;
}

void stretches_read(const struct run *run, double share, const GPtrArray *programs, event_reader *read,
		    void *reader)
{
	double owed = 0;

	FOR_EACH_POINTER (struct program, program, programs)
		program->first_fresh_stretch = program->stretches->len;
	FOR_EACH_POINTER (struct burst, burst, run->bursts) {
		g_autoptr(GBytes) bytes = burst_unpack(burst);
		const uint32_t *events = g_bytes_get_data(bytes, NULL);
		size_t total = g_bytes_get_size(bytes) / sizeof *events;

		read(reader, &(uint32_t){THREAD_BREAK}, 1, burst->phase);
		for (size_t start = 0; start < total; start += STRETCH_EVENTS) {
			size_t count = MIN(total - start, STRETCH_EVENTS);
			bool is_kept = owed >= 0;

			read(reader, events + start, count, burst->phase);
			FOR_EACH_POINTER (struct program, program, programs)
				end_stretch(program, burst->phase, is_kept);
			if (burst->phase == PHASE_SERVING)
				owed += (share - is_kept) * (double)count;
		}
	}
}
