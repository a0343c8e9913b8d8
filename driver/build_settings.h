/* What the stand-in compiler needs to know about the build that called it. */
#pragma once

#include "common/trace.h"

/* The last two exist with PGO alone: the compiler's counters are in one, and the other is compiled with their
 * counts. */
enum tree { TREE_PLAIN, TREE_TRACED, TREE_OPTIMIZED, TREE_PROFILING, TREE_GUIDED, TREES };

enum pgo { PGO_OFF, PGO_ON, PGO_WITH_LTO };

/* The tree whose code is traced and laid out. */
static inline enum tree base_tree(enum pgo pgo)
{
	return pgo ? TREE_GUIDED : TREE_PLAIN;
}

extern const char *const tree_names[TREES];

/* What becomes of the C files that the source splitter writes. */
enum split { SPLIT_NOTHING, SPLIT_AND_KEEP, SPLIT_AND_BUILD };

/* The strings are interned. Paths are as the build sees them. */
struct build_settings {
	const char *state;   /* .slicer */
	const char *root;    /* of the copy being built */
	const char *source;  /* the same as `root` when the copy is mounted over the source */
	const char *channel; /* where traced programs find the collector, or profiling ones count */
	enum tree tree;
	enum grain grain;
	bool keeps_sources;
	enum split split;
	bool ignores_plans; /* the optimized tree is built only to learn its units */
	enum pgo pgo;
	uint64_t profile_key;    /* 0 if this tree is compiled with no profile */
	const char *hook_folder; /* set by loading */
};

/* Whether later trees will compile the very C that this one does. Without a mount, each has other paths. */
static inline bool build_settings_lead(const struct build_settings *settings)
{
	return settings->tree == base_tree(settings->pgo) && g_str_equal(settings->root, settings->source);
}

/* Whether this is one of those later trees. */
static inline bool build_settings_follow(const struct build_settings *settings)
{
	return settings->tree == TREE_TRACED || settings->tree == TREE_OPTIMIZED;
}

/* `folder` is the one that the hook is loaded from. */
void build_settings_save(const struct build_settings *settings, const char *folder);
struct build_settings build_settings_load(const char *folder);

/* How records name `path`: from the tree's root, or absolutely if it lies outside. */
char *build_settings_name(const struct build_settings *settings, const char *path);

/* The path of a file that is installed with Slicer. */
char *support_path(const char *name);
