/* Units, and the arithmetic that turns their order into addresses. The miner predicts with it and the
 * stuffer links with it, so the two cannot disagree. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

enum tier { TIER_SERVING, TIER_START_STOP, TIER_LIKELY, TIER_UNSEEN, TIERS };

extern const char *const tier_names[TIERS];

/* The smallest piece of code that a layout moves: a function, or a slice of one. Strings are interned. */
struct unit {
	const char *object;     /* the object file's path in the tree */
	const char *symbol;     /* at the unit's first byte */
	const char *section;    /* unique across the build */
	const char *names;      /* every function symbol that it defines, separated by spaces */
	const char *references; /* every symbol that its code names, likewise */
	uint64_t size_bytes;
	uint32_t align_bytes;
	uint64_t shape;         /* a hash of its mnemonics */
	uint64_t plain_address; /* in the plain build of the file being laid out */

	/* From the traces. */
	uint8_t phases;       /* as in struct hit */
	uint64_t touches;     /* how often control came to it while serving, within bursts */
	uint32_t first_touch; /* 1 for the first unit to run, and so on; 0 if no burst saw it */

	/* From the miner. */
	uint32_t short_windows; /* see windows_count_short() */
	enum tier tier;
	uint32_t group;         /* units of a group share a page; 0 outside the groups */
	const char *companion;  /* the symbol of the unit in its group that it most runs with; or NULL */
	double companion_share; /* of its windows, those that hold the companion too */

	/* From units_place(). */
	uint64_t offset;
	uint64_t padding_bytes; /* inserted before the unit, and before its own alignment */
};

/* A unit of this object is a member of the compiler's library, and its section is that member's name. */
#define GUEST_ARCHIVE "libgcc.a"

static inline bool unit_is_guest(const struct unit *unit)
{
	return g_str_equal(unit->object, GUEST_ARCHIVE);
}

/* An empty array that owns its units. */
GPtrArray *units_new(void);

/* A static that the source splitter shares between files is renamed to NAME__slicer_HASH. */
#define SHARED_STATIC_MARK "__slicer_"

/* The name in the source: "f" for the compiler's f.part.0, or for a shared static. */
char *symbol_stem(const char *symbol);
/* The function that a slice was cut from: "f" for f.slice.2. Any other symbol is its own. Interned. */
const char *symbol_function(const char *symbol);

/* Where `unit` would start if the code before it ended at `end`: executed code moves to the next page
 * rather than span more pages than its size requires. */
uint64_t unit_offset_after(const struct unit *unit, uint64_t end, uint64_t page_bytes);

/* Sets each unit's offset and padding, starting each group on a page. Returns the total size. */
uint64_t units_place(GPtrArray *order, uint64_t page_bytes);

static inline uint64_t round_up(uint64_t value, uint64_t step)
{
	return (value + step - 1) / step * step;
}
