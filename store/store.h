/* layout.db. A store is one transaction: nothing is written until store_commit(). Every failure dies
 * with a message that names the file. */
#pragma once

#include "common/layout.h"
#include "common/trace.h"

struct store;

/* Checks that the file is a whole layout database. A missing or empty file is made into one. */
struct store *store_open(const char *path);
/* Whether there is anything at `path` for store_open() to check. */
bool store_exists(const char *path);
/* For a command that only reads. It gets a copy, and so blocks no other. */
struct store *store_open_to_read(const char *path);
void store_commit(struct store *store);
/* Discards whatever was not committed. */
void store_free(struct store *store);
DEFINE_OWNED(store)

/* NULL if it was never set. */
char *store_get_setting(struct store *store, const char *name);
void store_set_setting(struct store *store, const char *name, const char *value);

/* Adds a run that has just ended, and ages the others. */
void store_add_run(struct store *store, enum grain grain, struct run *run);
/* Adds another database's run, unless it is here already. Tells which. Follow with store_age_runs(). */
bool store_adopt_run(struct store *store, enum grain grain, const struct run *run);
void store_age_runs(struct store *store, enum grain grain);
/* The runs of one grain, oldest first, as an array that owns them. */
GPtrArray *store_load_runs(struct store *store, enum grain grain);
/* A value that changes with the runs of one grain; 0 when there are none. */
uint64_t store_digest_runs(struct store *store, enum grain grain);

void store_clear_layout(struct store *store);
void store_add_layout(struct store *store, const struct layout *layout);
/* Those of every file, by its name. */
GPtrArray *store_load_layouts(struct store *store);
