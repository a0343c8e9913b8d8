/* How a traced object numbers its sites. The instrumenter writes these; the trace reader follows them.
 *
 * An object's functions own consecutive runs of sites, in the order of the instrumenter's list. */
#pragma once

#include <glib.h>
#include <stdint.h>

/* At function grain each function has one site of each kind, however many tracers share it. */
enum site_kind {
	SITE_ENTER,
	SITE_EXIT,   /* control returns to the caller */
	SITE_TAIL,   /* the same, but the function's last calls are still to come */
	SITE_RESUME, /* control is in this function: a loop or label among its calls */
	SITE_KINDS,
};

struct traced_function {
	char *symbol;
	/* Names that its source calls directly, separated by spaces; at block grain, its blocks' marks. */
	char *callees;
	uint64_t shape; /* tells versions of the function apart; 0 if it has no code of its own */
	uint32_t site_count;
};

/* An empty GArray of struct traced_function that owns its elements' strings. */
GArray *traced_functions_new(void);
