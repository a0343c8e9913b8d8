/*
 * A stand-in document root: files that make a web server answer as the logged site did.
 *
 * Where no plain file or folder can give the logged answer, PATH@answer is a folder that holds either `page`
 * or an empty file named after the status. The configurations in templates/ look there, so a log only ever
 * becomes files, and never configuration.
 */
#pragma once

#include "replay/log_sample.h"

#define SITE_ANSWER_SUFFIX "@answer"

enum {
	SITE_MOST_DEPTH = 32,
	SITE_MOST_NAME_BYTES = 240, /* leaves room for the suffix */
	SITE_MOST_PATH_BYTES = 1024,
};

struct site_limits {
	unsigned entries; /* files and folders */
	uint64_t file_bytes, total_bytes;
};

#define SITE_DEFAULT_LIMITS ((struct site_limits){250000, 8 << 20, 512 << 20})

struct site_file {
	char *path;
	uint64_t size_bytes;
};

/* Paths start with a slash, which stands for the root. */
struct site {
	GHashTable *folders; /* a set of paths, closed under taking the parent; without the root */
	GHashTable *files;   /* path -> struct site_file */
	uint64_t total_bytes;
	uint64_t largest_bytes;   /* what the limits let one file have */
	unsigned shortened_files; /* that were logged as larger */
	unsigned unsafe_requests,
		surplus_requests; /* that got no file: for their path, or for want of room */
};

/* The decoded path that a server would look up, with single slashes. NULL if it could leave the root, mean
 * something to the server, or pass a limit. The caller frees it. */
char *site_path_from_target(const char *target);

/* Plans for every part of the sample, which may be NULL. The most requested paths come first. */
struct site *site_plan(const struct sample *sample, struct site_limits limits);
void site_free(struct site *site);
DEFINE_OWNED(site)

/* Makes `root`, which must not exist, readable by every user. Dies on failure. */
void site_write(const struct site *site, const char *root);
