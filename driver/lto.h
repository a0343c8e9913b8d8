/* Link-time optimization. The objects hold no code, so Slicer takes the assembly that the link generates,
 * and treats each piece of it as an object named "FILE(lto N)". */
#pragma once

#include "driver/steps.h"

bool lto_is_on(const struct command *command);

/* Compiles a C file to the compiler's intermediate form. */
bool lto_make_object(struct compilation *work);

/* gcc generates code by starting itself again from within the link. From here on, those runs come back to
 * the stand-in, where lto_linked_file() gives `name`. */
void lto_watch_link(const struct build_settings *settings, const char *name);
const char *lto_linked_file(void);
/* Takes the place of such a run, and returns its exit status. */
int lto_run_gcc_partition(const struct toolchain *toolchain);

/* clang generates code inside the linker. This runs a link as far as the assembly, and returns its
 * arguments (struct argument) with objects made from that in place of the bitcode. */
GArray *lto_replace_bitcode(const struct toolchain *toolchain, const char *name);
