/* A release is a set of files, each with the live path that it belongs at, kept in .slicer/releases/NAME.
 * Its name comes from its contents, so saving it twice keeps one copy. All strings are interned. */
#pragma once

#include "common/cleanup.h"
#include "driver/project.h"

#define RELEASES_FOLDER STATE_FOLDER "/releases"

enum release_kind {
	RELEASE_PLAIN,
	RELEASE_OPTIMIZED,
	RELEASE_ORIGINAL, /* what was live before the first deployment */
	RELEASE_FOUND,    /* what someone else put there since */
	RELEASE_KINDS,
};

extern const char *const release_kind_names[RELEASE_KINDS];

struct release_file {
	const char *live; /* absolute, with no symbolic link in it */
	const char *copy; /* where the contents are */
	uint64_t digest;
};

struct release {
	const char *name; /* NULL until it is saved */
	enum release_kind kind;
	uint64_t recipe;    /* build_recipe(), if Slicer built it */
	const char *target; /* as the settings gave it; "" if they gave none */
	GArray *files;      /* struct release_file, the program first */
};

struct release *release_new(enum release_kind kind, uint64_t recipe, const char *target);
void release_free(struct release *release);
DEFINE_OWNED(release)

/* Does nothing if the release has a file for `live` already. */
void release_add(struct release *release, const char *live, const char *copy);

/* Names the release and copies its files in, durably. */
void release_save(struct release *release);
/* Dies if it is missing. */
struct release *release_load(const char *name);

/* Whether Slicer built the release of this name. Only those can be made again, so only those are pruned. */
bool release_is_built(const char *name);

/* The first live file that is missing or has other contents than the release's, or NULL. */
const char *release_find_difference(const struct release *release);

/* A hash of a file's contents; 0 if it cannot be read. */
uint64_t file_digest(const char *path);
