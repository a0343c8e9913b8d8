/* The compiler's helper routines, such as __popcountdi2 and __udivti3. They come ready-made from libgcc.a,
 * so they have no tracers, yet hot code calls them. Each member of that archive is offered as a unit. */
#pragma once

#include "driver/toolchain.h"

/* Adds a record of the archive to the plain tree, unless it has one. */
void guests_record(const struct toolchain *toolchain);
