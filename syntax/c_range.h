/* How the C front end points into a file: by the indexes of its tokens. */
#pragma once

#include <stdint.h>

#define C_NO_TOKEN UINT32_MAX

/* The tokens from `first` up to, but without, `end`. A part that is absent has an empty range. */
struct c_range {
	uint32_t first;
	uint32_t end;
};
