/* Which calls to other libraries may go through the GOT.
 *
 * Such a call is bound when its file loads, where one through the PLT may wait until it is made. That
 * changes nothing only if the symbol is sure to be there: it is not weak, and a library that the file was
 * linked against defines it. An ifunc of the build's own stays lazy, since its resolver may read what a
 * constructor sets up. */
#pragma once

#include "driver/command.h"
#include "driver/records.h"

/* Marks the imports of a file that `command` has just linked. */
void binding_mark_certain(struct object *linked, const struct command *command);

struct binding;

/* Reads the imports of every file of the plain tree. */
struct binding *binding_load(const char *state, enum tree tree);
void binding_free(struct binding *binding);
DEFINE_OWNED(binding)

/* Adds the interned names that `object` refers to and that are certain in every file that may hold it. */
void binding_choose(const struct binding *binding, const struct object_record *object, GHashTable *names);
