/* Work for the cores that a build leaves idle. While the traced or optimized tree is being built, the base
 * tree's compiles are run again beside it, only to fill the cache. The build itself gains no -j, which a racy
 * makefile would not survive, and takes an object only if its own command and inputs lead to the same key. */
#pragma once

#include "driver/job.h"
#include "driver/steps.h"

/* In the base tree: notes how to run this compile again. */
void rehearsal_note(const struct compilation *work);

/* Starts a job that may be stopped at any time. NULL if the tree has no use for one. */
struct job *rehearsal_start(const struct project *project, const struct build_settings *settings,
			    const char *hook_folder);

/* Tells the rehearsal that the build has reached this object. */
void rehearsal_drop(const struct compilation *work);

/* In a compiler that the rehearsal started, the name of the object; otherwise NULL. */
const char *rehearsal_object(void);
