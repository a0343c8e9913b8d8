/* Gathers the traces of one training run. It listens on a local socket, hands the arena to traced files
 * as this process's descendants load them, and samples their events on a thread of its own. */
#pragma once

#include "common/trace.h"

#include <sys/types.h>

/* A traced object within a linked file. */
struct loaded_object {
	uint64_t id;
	uint32_t first_site, site_count;
};

struct loaded_file {
	char *name;
	GArray *objects; /* struct loaded_object */
	uint32_t first_site, site_count;
	bool is_server; /* loaded by a descendant of the process given to collector_set_server() */
};

/* What a run recorded, before its sites have names. Event N stands for site N - 1. */
struct collection {
	struct run *run;    /* without hits */
	GPtrArray *files;   /* struct loaded_file */
	uint8_t *phases;    /* for each site */
	uint64_t *counts;   /* for each site */
	char *foreign_file; /* the first file of code found mapped from under `forbidden_folder`, or NULL */
};

void collection_free(struct collection *collection);
DEFINE_OWNED(collection)

struct collector;

/* `forbidden_folder` may be NULL. `allowed_folder` is exempt from it. */
struct collector *collector_start(const char *channel, enum phase phase, uint64_t budget_events,
				  const char *forbidden_folder, const char *allowed_folder);
void collector_set_server(struct collector *collector, pid_t ancestor);
bool collector_has_files(struct collector *collector);
void collector_set_phase(struct collector *collector, enum phase phase);
/* Call once the traced processes have ended. Frees the collector. */
struct collection *collector_finish(struct collector *collector);
