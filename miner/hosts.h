/* Which units run when one source function calls another.
 *
 * A source function is not a function of the binary: the compiler inlines it here and clones it there.
 * The plain object's code settles each call. If the caller's units name a copy of the callee, that copy
 * runs. If they do not, although the source calls it by name, it was inlined, and its caller is its host. */
#pragma once

#include "miner/program.h"

enum { HOST_UNITS = 4 };

/* The units that hold one activation's code. */
struct host {
	struct program *program;
	uint32_t count;
	uint32_t units[HOST_UNITS];
};

struct source_function {
	struct program *program;
	const char *object, *symbol, *callees;
	const struct host *own;  /* its copies that stand alone; no units if it is always inlined */
	const struct host *last; /* where it last ran */

	/* The latest call, since the next is usually the same. */
	const struct host *caller_host, *callee_host;
	const struct source_function *caller;
};

struct hosts;

struct hosts *hosts_new(void);
void hosts_free(struct hosts *hosts);
DEFINE_OWNED(hosts)

/* The one source function for a hit's object and symbol in `program`. */
struct source_function *hosts_find_function(struct hosts *hosts, struct program *program,
					    const struct hit *hit);

bool hosts_calls_by_name(struct hosts *hosts, const struct source_function *caller,
			 const struct source_function *callee);

/* Where `callee` runs when `caller`, running in `host`, calls it. */
const struct host *hosts_resolve_call(struct hosts *hosts, const struct source_function *caller,
				      const struct host *host, struct source_function *callee);
