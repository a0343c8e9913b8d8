/* Takes the compiler's place in a build: compiles and links as asked, with Slicer's steps in between. */
#pragma once

/* `folder` holds the build's settings. `words` is the real compiler's command. Returns the exit status. */
int stand_in_main(const char *folder, char **words);
