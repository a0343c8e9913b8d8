/* What the preprocessor read for a C file of the base tree. If another tree has the same files, its
 * preprocessor would give the same text, and need not run. */
#pragma once

#include "driver/steps.h"

/* Follows the preprocessor, which had `arguments` and wrote `dependency_file` unless that is NULL. Notes
 * nothing if the text may depend on more than files, as it does on __TIME__. */
void inputs_remember(const struct compilation *work, const GPtrArray *arguments, const char *dependency_file);

/* Sets the key, and returns the contents of the dependency file. NULL unless the base tree had these
 * arguments, and its inputs are byte for byte the same here. */
GBytes *inputs_recall(struct compilation *work, const GPtrArray *arguments);
