/* What `slicer verify` found of the optimized tree. It is dropped when that tree is built again. */
#pragma once

#include <jansson.h>

/* The result of `slicer verify --json` (see docs/verify.md), or NULL if this build has not been verified. */
json_t *verdict_load(void);
void verdict_save(const json_t *verdict);
