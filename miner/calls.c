#include "miner/calls.h"

#include "common/each.h"
#include "miner/hosts.h"
#include "miner/stretches.h"

struct site {
	struct source_function *function; /* NULL for an event that means nothing now */
	enum site_kind kind;
};

struct frame {
	struct source_function *function;
	const struct host *host;
	const struct host *landing; /* where a return to this frame arrives; NULL if that is unknown */
	bool is_leaving;            /* it has only its last calls to make, which may be jumps */
	bool has_called;            /* since it began to leave */
};

struct reader {
	struct hosts *hosts;
	GArray *stack;       /* struct frame; only the part entered or resumed within this burst */
	const GArray *sites; /* struct site, by event */
	enum phase phase;
};

static void touch(const struct reader *reader, const struct host *host)
{
	for (uint32_t i = 0; host && i < host->count; i++)
		program_touch(host->program, host->units[i], reader->phase);
}

static struct frame *top(const struct reader *reader)
{
	return reader->stack->len ? &g_array_index(reader->stack, struct frame, reader->stack->len - 1)
				  : NULL;
}

static void pop(struct reader *reader)
{
	/* Frames own nothing, and this runs once for each call in the trace. */
	reader->stack->len--;
}

static void push(struct reader *reader, struct source_function *function, const struct host *host)
{
	g_array_append_vals(reader->stack, &(struct frame){function, host, host, false, false}, 1);
	function->last = host;
	touch(reader, host);
}

/* Makes `function` the top frame. Frames above it were left by longjmp, cancellation or a tail call. If it
 * was entered before the burst began, it is taken to run where it last did. */
static void unwind_to(struct reader *reader, struct source_function *function)
{
	while (top(reader) && (top(reader)->function != function || top(reader)->is_leaving))
		pop(reader);
	if (top(reader))
		touch(reader, top(reader)->host);
	else
		push(reader, function, function->last);
}

/* No event marks the end of a leaving frame. It has gone if it does not call `callee`, or if it has had
 * its call and the frame below could be the caller too. */
static bool has_left(struct reader *reader, const struct source_function *callee)
{
	const struct frame *frame = top(reader);

	return frame && frame->is_leaving &&
	       (!hosts_calls_by_name(reader->hosts, frame->function, callee) ||
		(frame->has_called && reader->stack->len > 1 &&
		 hosts_calls_by_name(reader->hosts, frame[-1].function, callee)));
}

static void enter(struct reader *reader, struct source_function *callee)
{
	while (has_left(reader, callee))
		pop(reader);
	if (top(reader))
		top(reader)->has_called = top(reader)->is_leaving;

	const struct frame *caller = top(reader);

	if (caller)
		touch(reader, caller->host);
	push(reader, callee,
	     caller ? hosts_resolve_call(reader->hosts, caller->function, caller->host, callee)
		    : callee->last);
}

static void follow(struct reader *reader, const struct site *site)
{
	if (site->kind == SITE_ENTER) {
		enter(reader, site->function);
		return;
	}
	unwind_to(reader, site->function);
	if (site->kind == SITE_TAIL) {
		top(reader)->is_leaving = true;
		top(reader)->landing = reader->stack->len > 1 ? top(reader)[-1].landing : NULL;
	} else if (site->kind == SITE_EXIT) {
		pop(reader);
		touch(reader, top(reader) ? top(reader)->landing : NULL);
	}
}

static GArray *list_sites(struct reader *reader, const struct run *run, const GPtrArray *programs)
{
	GArray *sites = g_array_new(FALSE, TRUE, sizeof(struct site));
	bool has_gaps = run->skipped_events || run->lost_events;

	FOR_EACH (struct hit, hit, run->hits) {
		struct program *program = programs_find(programs, hit->file);

		if (!program)
			continue;
		struct source_function *function = hosts_find_function(reader->hosts, program, hit);

		g_array_set_size(sites, hit->event + 1);
		g_array_index(sites, struct site, hit->event) =
			(struct site){function, hit->site % SITE_KINDS};
		/* A call between bursts has no known caller, so it is charged to the function's own code. */
		for (uint32_t i = 0; has_gaps && i < function->own->count; i++)
			((struct unit *)program->units->pdata[function->own->units[i]])->phases |=
				hit->phases;
	}
	return sites;
}

static void read_events(void *data, const uint32_t *events, size_t count, enum phase phase)
{
	struct reader *reader = data;
	const GArray *sites = reader->sites;

	reader->phase = phase;
	for (size_t i = 0; i < count; i++) {
		if (events[i] == THREAD_BREAK)
			reader->stack->len = 0;
		else if (events[i] < sites->len && g_array_index(sites, struct site, events[i]).function)
			follow(reader, &g_array_index(sites, struct site, events[i]));
	}
}

void calls_read(const GPtrArray *runs, double share, const GPtrArray *programs)
{
	OWNED(hosts) hosts = hosts_new();
	g_autoptr(GArray) stack = g_array_new(FALSE, FALSE, sizeof(struct frame));
	struct reader reader = {.hosts = hosts, .stack = stack};

	FOR_EACH_POINTER (struct run, run, runs) {
		g_autoptr(GArray) sites = list_sites(&reader, run, programs);

		reader.sites = sites;
		stretches_read(run, share, programs, read_events, &reader);
	}
}
