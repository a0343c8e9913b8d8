/* g_autoptr() for plain structs, which have no typedef to build a name from. */
#pragma once

#include <glib.h>

/* After DEFINE_OWNED(run), `OWNED(run) run = run_new();` calls run_free() at the end of its scope. */
#define DEFINE_OWNED(name)                                       \
	static inline void name##_cleanup(struct name **pointer) \
	{                                                        \
		if (*pointer)                                    \
			name##_free(*pointer);                   \
	}
#define OWNED(name) __attribute__((cleanup(name##_cleanup))) struct name *
