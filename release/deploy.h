/* Staging a built tree's installed files as a release, and putting a release in the live program's place. */
#pragma once

#include "driver/project.h"

struct deploy_options {
	const char *program;         /* its path in the tree */
	const char *target;          /* the live file; NULL if nothing is to be deployed */
	const char *reload, *health; /* shell commands, or NULL */
	const char *install;         /* a shell command that installs under $DESTDIR; NULL to look for one */
	char **modules;              /* globs of live files; NULL for the shared objects that are installed */
	int64_t timeout_s;           /* for one run of `reload` or `health` */
	int64_t health_wait_s;       /* for how long a failing `health` is tried again */
	bool is_by_hand;             /* lifts a rollback's bar */
};

/* Copies the files to deploy out of a ready tree, and returns the name of the staged release, which the
 * caller frees. Touches nothing live. Dies if the files are unfit to be installed. Needs `program` or
 * `target`. */
char *release_stage(const struct project *project, const struct deploy_options *options, enum tree tree);

/* The name of the release that release_stage() last made other than by hand, if the optimized tree has not
 * been built since; or NULL. */
char *release_find_staged(const struct project *project);

/* Dies unless the options could be deployed with. It is cheap, so a mistake shows before a long build. */
void deploy_check(const struct deploy_options *options);

/* Makes a staged release live. If reloading or the health check fails, puts the old one back and dies.
 * Dies too if the release is barred. It starts the operator's commands, which may start the live server: the
 * caller must not have lowered its priority, and must not stop what this leaves running. */
void deploy_release(const struct deploy_options *options, const char *name);

/* Takes back the last deployment, or all of them, and returns the name of the release that is live now.
 * Needs no project. Dies if there is none to take back, or if the server is unwell afterwards. */
char *deploy_roll_back(const struct deploy_options *options, bool to_original);

/* Whether the live files are this release's, and its deployment was finished. */
bool deploy_is_live(const struct deploy_options *options, const char *name);

/* Whether `slicer rollback` took back a release with this build_recipe(). */
bool deploy_is_barred(uint64_t recipe);

/* A value that changes with the live files' contents. */
uint64_t deploy_digest_live(const struct deploy_options *options);
