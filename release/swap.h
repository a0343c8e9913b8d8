/* Replaces a release's live files in one atomic step, although they lie in several folders or file systems.
 *
 * Beside each live file NAME go .NAME.slicer-old, a hard link to it, and .NAME.slicer-new. Beside the program
 * goes a folder of symbolic links, the switch:
 *
 *     NAME -> SWITCH/current/N     current -> old or new     old/N -> .NAME.slicer-old
 *
 * Each live file becomes such a link, which changes no contents. One rename of `current` then changes them
 * all, and each becomes a regular file again. A single file needs only that last rename. */
#pragma once

#include "release/release.h"

enum swap_side { SWAP_OLD, SWAP_NEW, SWAP_SIDES };

/* Writes all that takes room, with the live files' owners, modes and extended attributes. Changes nothing
 * live. If it cannot, it cleans up and dies. */
void swap_prepare(const struct release *release);

/* Makes one side of a prepared swap live, durably. */
void swap_turn(const struct release *release, enum swap_side side);

/* Makes regular files of those that an interrupted swap_turn() left as links. Changes no contents. */
void swap_settle(const struct release *release);

/* Removes what swap_prepare() made. The files must be settled. */
void swap_clean(const struct release *release);

/* The real path of the live file that `path` leads to, even in mid-swap; NULL if there is none. */
char *swap_resolve(const char *path);
