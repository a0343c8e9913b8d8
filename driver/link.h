/* Linking one executable or shared object for the tree being built. */
#pragma once

#include "driver/toolchain.h"

/* The command must name no C source. Returns the linker's exit status, or dies if the result is not what
 * was asked of it. */
int link_run(const struct toolchain *toolchain);
