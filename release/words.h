/* Where two texts differ, word by word. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Places in a text: 2n is the gap before byte n, where another text may insert, and 2n + 1 is that byte.
 * A set of places is an array of spans, in order, none touching another. */
struct span {
	size_t from, to; /* `to` is not included */
};

GArray *places_new(void);
void places_add(GArray *places, const GArray *more);
bool places_cover(const GArray *places, const GArray *others);

/* The places of `base` at which `other`, an unequal text, differs. Lines, and then words, are paired one to
 * one if there are equally many. Otherwise everything between the common beginning and the common end
 * differs. Takes linear time. What is not text is one word. */
GArray *words_find_differences(GBytes *base, GBytes *other);
