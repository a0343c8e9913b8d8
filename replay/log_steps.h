/*
 * What log_format.c compiles and log_match.c runs: a prefix, then steps, each a field and the literal text
 * that ends it.
 *
 *	%h %t "%r"	gives	(client, ` [`) (time, `] "`) (request, `"`)
 */
#pragma once

#include "replay/log_format.h"

#include <limits.h>

#define LOG_ANY_SPACES UINT_MAX

struct log_step {
	struct log_name name;
	GString *ending;     /* empty only in the last step */
	unsigned spaces;     /* how many the value holds, not counting those of a list "a, b" */
	bool quoted;         /* it stands between quotes, so it holds none but escaped ones */
	bool shares_ending;  /* the ending is the '/' that begins the next field */
	bool dash_for_query; /* nginx writes $uri$is_args$args as "/a-" when there is no query */
};

struct log_format {
	GString *prefix;
	GArray *steps;        /* struct log_step */
	size_t request_steps; /* how many it takes to have the whole request */
	enum log_dialect dialect;
};
