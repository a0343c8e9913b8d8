/* The process that stands between Slicer and a user's command. It adopts whatever the command leaves
 * behind, and stops it all when Slicer says so or dies. driver/job.h is the other end. */
#pragma once

/* Carries the command's exit status, one byte, to Slicer. Its end of file is the order to stop. */
enum { SUPERVISOR_SOCKET = 3 };

/* `arguments`: TREE SOURCE STATE SCRATCH FLAGS PROGRAM ARG..., after struct sandbox. FLAGS holds "m" for a
 * mount and "b" for a build. */
int supervisor_main(char **arguments);
