/* Where two texts differ, word by word. */
#pragma once

#include <glib.h>

/* Adds to the set `places` a key for each place of `base` at which `other` differs: a word, or the gap before
 * one. Lines, and then words, are paired one to one if there are equally many. Otherwise everything between
 * the common beginning and the common end differs. Takes linear time. What is not text is one word. */
void words_find_differences(GBytes *base, GBytes *other, GHashTable *places);
