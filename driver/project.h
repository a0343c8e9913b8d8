/* The state of one optimized program: layout.db, and the folder .slicer with its three built trees. */
#pragma once

#include "driver/build_settings.h"

#define STATE_FOLDER ".slicer"
#define DEFAULT_LAYOUT "layout.db"
/* A file that marks a folder as the output of `slicer split`, which is no part of a source around it. */
#define SPLIT_OUTPUT_MARK ".slicer-split"
/* How a page of `slicer report` begins. It is no part of a source either, whatever its name. */
#define REPORT_MARK "<!doctype html>\n<!-- Written by slicer report. -->\n"

struct project {
	char *state;  /* the absolute path of .slicer */
	char *layout; /* the database's path, as the user gave it */
	struct store *store;
	bool has_no_store;
	int lock;

	/* What `slicer instrument` was given. */
	char *source; /* absolute */
	char *command;
	enum grain grain;
	enum pgo pgo; /* the caller sets it after creating */
};

/* Locks the state and opens the database. Dies, naming the missing step, before `slicer instrument`. */
struct project *project_open(const char *layout);
/* The same for `slicer instrument`. The database is checked, but not made until project_commit(). */
struct project *project_create(const char *layout, const char *source, const char *command, enum grain grain);
/* The same with no database, for work that must not depend on one. */
struct project *project_create_without_store(const char *layout, const char *source, const char *command,
					     enum grain grain);
/* A project with no database, whose state lies in `folder` until this process exits. */
struct project *project_create_temporary(const char *folder, const char *source, const char *command);
/* Makes the command's work permanent: the trees that it built and its changes to the database. */
void project_commit(struct project *project);
void project_free(struct project *project);
DEFINE_OWNED(project)

/* Takes the lock for good, on behalf of the projects that this process and its forks will open. */
void project_hold_lock(void);
/* Returns once every job that was started from the folder `state` has been stopped. */
void project_await_jobs(const char *state);

/* Makes the folder for the output of commands and servers. That may hold URLs and secrets, so only its owner
 * may enter. A failure shows when a log is written. */
void project_make_logs(const char *state);
/* What `slicer instrument` was told of PGO. */
enum pgo pgo_stored(struct store *store);

/* Declares that the files which match a path or a glob are no part of any source, though they lie in one. */
void project_leave_out(const char *pattern);
/* `path` is absolute, with no link among its folders. */
bool project_is_left_out(const char *path);

/* A path within .slicer. */
char *project_path(const struct project *project, const char *first, ...) G_GNUC_NULL_TERMINATED;

/* Sets a tree and its records aside, to come back unless project_commit() follows. */
void project_replace_tree(struct project *project, enum tree tree);
