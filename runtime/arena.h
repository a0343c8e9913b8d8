/* The memory that a training run shares with every traced process, and how a process asks for it.
 *
 * Each site has a gate byte, and a tracer does nothing while its gate is zero. The collector opens all
 * gates when a phase or a burst begins; outside a burst, a site notes its first hit and shuts its own gate.
 * Every field is 32 bits wide or explicitly aligned, so that programs of any word size agree on it. */
#pragma once

#include <stdatomic.h>
#include <stdint.h>

enum {
	ARENA_VERSION = 0x536c0002, /* the low half changes with anything in this file */
	CHUNK_WORDS = 1024,         /* a thread's number, then its events, then zeros */
	RING_CHUNKS = 16384,
	SITE_LIMIT = 1 << 25,
	LARGEST_PAGE_BYTES = 65536,
	CACHE_LINE_BYTES = 64,
	CLOCK_STRIPES = 64,
};

/* The bits of a gate. */
enum gate {
	GATE_SHUT = 0,
	GATE_OPEN = 1,
	GATE_CLOCK = 2, /* between bursts a few sites count their hits, which tells how much work goes by */
	GATE_NEW = 4,   /* the site may not have been noted in `phases` yet */
};

struct slicer_arena {
	/* Padded, not aligned, to the largest page: a mapping is aligned to this machine's alone. */
	union {
		char head[LARGEST_PAGE_BYTES];
		/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): it keeps cache lines apart. */
		struct {
			_Atomic uint32_t burst; /* a new number for each burst; 0 between them */
			_Atomic uint32_t phase_bit;
			_Alignas(CACHE_LINE_BYTES) _Atomic uint32_t
				claimed; /* chunks, counted past the ring's end */
			_Atomic uint32_t
				limit; /* the thread that would claim this chunk ends the burst instead */
			_Atomic uint32_t threads;
			struct {
				_Alignas(CACHE_LINE_BYTES) _Atomic uint32_t ticks;
			} clock[CLOCK_STRIPES]; /* by thread number; they only ever count up */
		};
	};
	uint32_t ring[RING_CHUNKS][CHUNK_WORDS];
	_Atomic uint8_t phases[SITE_LIMIT];
	_Atomic uint8_t gates[SITE_LIMIT]; /* each linked file maps its share over its own gates */
};

/* One for each traced object, in the section slicer_objects. */
struct slicer_object {
	uint32_t id[2];       /* low half first */
	int32_t gates_offset; /* from this field */
	uint32_t site_count;
};

/* Sent by a linked file as it loads, followed by its name and its table of objects. The answer is the
 * number of the file's first site, with the arena's descriptor attached. */
struct slicer_hello {
	uint32_t version;
	uint32_t name_bytes;
	uint32_t object_count;
	uint32_t gate_bytes;
	int32_t table_offset; /* from the first gate */
};
