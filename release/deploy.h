/* Staging a built tree's installed files as a release, and putting a release in the live program's place. */
#pragma once

#include "driver/project.h"

struct deploy_options {
	const char *program;         /* its path in the tree */
	const char *target;          /* the live file; NULL if nothing is to be deployed */
	const char *reload, *health; /* shell commands, or NULL */
};

/* Copies the files to deploy out of a ready tree, and returns the name of the staged release, which the
 * caller frees. Touches nothing live. Dies if the files are unfit to be installed. Needs `program` or
 * `target`. */
char *release_stage(const struct project *project, const struct deploy_options *options, enum tree tree);

/* Dies unless the options could be deployed with. It is cheap, so a mistake shows before a long build. */
void deploy_check(const struct deploy_options *options);

/* Makes a staged release live. If reloading or the health check fails, puts the old one back and dies. */
void deploy_release(const struct deploy_options *options, const char *release);

/* Whether the live files are this release's, and its deployment was finished. */
bool deploy_is_live(const struct deploy_options *options, const char *release);

/* Whether `slicer rollback` took back a release with this build_recipe(). */
bool deploy_is_barred(uint64_t recipe);

/* A value that changes with the live files' contents. */
uint64_t deploy_digest_live(const struct deploy_options *options);
