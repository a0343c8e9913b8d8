/* The stand-in compiler's part in profile-guided optimization: counting in the profiling tree, and using the
 * counts in the guided tree and those made from it. */
#pragma once

#include "driver/steps.h"

/* Where the harvested profile lies, within .slicer. It goes when the profiling tree is built again. */
#define GUIDE_PROFILE "records/profiling/profile"

/* The user's command with LTO turned on or off as the tree needs, for command_parse(). */
GPtrArray *guide_adjust_command(const struct build_settings *settings, char **words);

/* Adds the options that count or use counts, if any, to those for compiling a C file. */
void guide_add_options(const struct compilation *work, GPtrArray *arguments);

/* Makes an object of the profiling tree. */
bool guide_make_counting_object(struct compilation *work);

/* Adds what a link of the profiling tree needs behind the user's arguments. */
void guide_add_runtime(const struct toolchain *toolchain, const char *name, GPtrArray *arguments);
