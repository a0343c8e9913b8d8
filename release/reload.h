/* The operator's reload and health commands. They may start the live server, so they get a session of their
 * own, none of our descriptors, and a file for their output; and nothing that they start is ever stopped. */
#pragma once

#include "release/deploy.h"

/* Runs `reload`, and then `health` until it passes or its time is up. Returns what went wrong, or NULL. */
char *reload_and_check(const struct deploy_options *options);
