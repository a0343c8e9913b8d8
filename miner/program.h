/* One linked file as the miner sees it: its units, and the order in which control came to them. */
#pragma once

#include "common/trace.h"
#include "common/unit.h"

struct program {
	const char *file; /* interned */
	GPtrArray *units; /* owned */

	/* A bounded sample of the serving traces. Each is a GArray of unit indexes, none the same as the
	 * last. */
	GPtrArray *stretches;
	uint32_t first_fresh_stretch; /* the newest run's */
	uint64_t kept_touches, dropped_touches;

	GHashTable *indexes;                      /* see program_find_unit() */
	GHashTable *units_by_stem;                /* see program_find() */
	GHashTable *traced_objects, *lto_objects; /* sets of interned names */
	uint32_t *guests;      /* for each unit, 1 + the index of a guest that it calls, or 0 */
	GArray *touches;       /* of the stretch being read */
	uint32_t last_touched; /* in it, or NO_UNIT */
	uint32_t touched_count;

	/* At block grain: all events, and those of functions that move whole. */
	uint64_t event_count, whole_event_count;
};

/* Takes over `units`, which may include some from objects that only seem to be in the file. */
struct program *program_new(const char *file, GPtrArray *units, GHashTable *lto_objects);
void program_free(struct program *program);

/* The program of an interned file name, or NULL. */
struct program *programs_find(const GPtrArray *programs, const char *file);

/* The indexes (uint32_t) of the units that have a name with this stem, or NULL. The stem of "f.part.0" is
 * "f". */
const GArray *program_find(const struct program *program, const char *name);

#define NO_UNIT UINT32_MAX

/* The index of the unit that starts with an interned symbol in an interned object, or NO_UNIT. */
uint32_t program_find_unit(const struct program *program, const char *object, const char *symbol);

/* The unit that `name` means in the code of `user`, or NULL if it is outside the file or unclear. */
struct unit *program_resolve(const struct program *program, const struct unit *user, const char *name);

/* Whether the compiler saw the code of two objects at once, and so could inline across them. */
bool program_compiled_together(const struct program *program, const char *a, const char *b);

/* Whether the space-separated `words` include `word`. */
bool words_include(const char *words, const char *word);

/* About how much of its serving units a program executes: all of a slice, but a third of a function. */
static inline double program_executed_share(const struct program *program)
{
	return program->event_count ? 1 : 1.0 / 3;
}

static inline void program_touch_one(struct program *program, uint32_t index, enum phase phase)
{
	enum { TOUCHES_STEP = 1024 };
	GArray *touches = program->touches;
	struct unit *unit = program->units->pdata[index];

	if (index == program->last_touched)
		return;
	if (!unit->first_touch)
		unit->first_touch = ++program->touched_count;
	unit->phases |= 1U << phase;
	unit->touches += phase == PHASE_SERVING;
	program->last_touched = index;
	/* GLib's own append would take longer than all the rest. */
	if (touches->len % TOUCHES_STEP == 0)
		g_array_set_size(touches, touches->len + TOUCHES_STEP)->len -= TOUCHES_STEP;
	g_array_index(touches, uint32_t, touches->len++) = index;
}

/* Records that control came to a unit, within the stretch being read. A guest has no tracers, so it is taken
 * to run whenever its caller does. */
static inline void program_touch(struct program *program, uint32_t index, enum phase phase)
{
	program_touch_one(program, index, phase);
	if (program->guests[index])
		program_touch_one(program, program->guests[index] - 1, phase);
}
