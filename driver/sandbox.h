/* What a build or a training run sees of the file system. */
#pragma once

#include <stdbool.h>

struct sandbox {
	const char *tree;    /* the copy to work in */
	const char *source;  /* the tree that it was copied from */
	const char *state;   /* .slicer */
	const char *scratch; /* for a build, the folder of the hook; its entry "state" leads to .slicer */
	bool is_mounted;     /* the copy is mounted over the source, and the work happens there */
	bool is_build;       /* a build may write only to its copy, temporary folders and caches */
};

/* Moves the calling process into the sandbox, at the root of the tree. Dies if it cannot. */
void sandbox_enter(const struct sandbox *sandbox);

/* Whether a build's writes can be confined when no mount can be had. */
bool sandbox_confines_unmounted(void);
