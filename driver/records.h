/* What the stand-in compiler and the slicer command tell each other, as files under .slicer/records/TREE.
 * A build's jobs run in parallel, so each fact has a file of its own. All strings are interned. */
#pragma once

#include "common/profile.h"
#include "common/unit.h"
#include "driver/build_settings.h"
#include "object/object.h"

/* Changes with the form of any record, so that trees built by another release are built again. */
enum { RECORDS_FORMAT = 6 };

/* Where a tree's records of one kind lie, and one of them. */
char *record_folder(const char *state, enum tree tree, const char *kind);
char *record_path(const char *state, enum tree tree, const char *kind, uint64_t id);

/* One compiled C file. */
struct object_record {
	const char *name;    /* of the object file; see build_settings_name() */
	const char *source;  /* the C file's name, as its symbol table gives it */
	const char *problem; /* why it was built unchanged, or "" */
	bool is_lto;         /* its code is generated at link time, or it is such code */
	GPtrArray *units;
	GArray *functions; /* struct traced_function */
	uint64_t id;       /* a traced object's, for the runtime; else the hash of its name */

	/* For cutting a plain object; see blocks_remember(). */
	uint64_t assembly_key;
	GStrv assembler; /* owned; empty if it cannot be cut */
};

struct object_record *object_record_new(const char *name, const char *source);
void object_record_free(struct object_record *record);
DEFINE_OWNED(object_record)

/* Notes why `source` was built unchanged. */
void object_record_blame(struct object_record *record, const char *source, const GError *error);

GVariant *object_record_pack(const struct object_record *record);
struct object_record *object_record_unpack(GVariant *value);

void object_record_save(const struct object_record *record, const char *state, enum tree tree);
/* NULL if there is none. */
struct object_record *object_record_load(const char *state, enum tree tree, uint64_t id);
/* Every one, sorted by name, in an array that owns them. */
GPtrArray *object_records_load(const char *state, enum tree tree);
unsigned object_records_count(const char *state, enum tree tree);

/* See driver/guests.h. Loading gives NULL if there is none. */
void guest_record_save(const struct object_record *record, const char *state);
struct object_record *guest_record_load(const char *state);

/* The code symbols and imports of a linked file. Loading gives NULL if the build linked no such file. */
void link_record_save(const struct object *file, const char *state, enum tree tree, const char *name);
struct object *link_record_load(const char *state, enum tree tree, const char *name);
GPtrArray *link_records_load(const char *state, enum tree tree);
unsigned link_records_count(const char *state, enum tree tree);

/* The order of a linked file's units, from the miner. Loading gives NULL for a file that has none. */
void plan_save(const GPtrArray *order, uint32_t page_bytes, const char *state, const char *name);
GPtrArray *plan_load(uint32_t *page_bytes, const char *state, const char *name);

/* How an object is to be cut. Loading gives NULL, and hashing 0, for one that is not. */
void cut_plan_save(const struct cut_plan *plan, const char *state, const char *name);
struct cut_plan *cut_plan_load(const char *state, enum tree tree, const char *name);
uint64_t cut_plan_hash(const char *state, const char *name);
bool cut_plan_exists(const char *state, uint64_t object_id);
/* Plans belong to the plain tree. This copies them to the optimized one, to tell how that was cut. */
void cut_plans_keep(const char *state);

void plans_remove(const char *state);
