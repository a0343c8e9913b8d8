#include "release/words.h"

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

enum level { LEVEL_LINES, LEVEL_WORDS };

struct piece {
	const char *start;
	size_t length;
};

/* A number, a time and an address are one word each. */
static bool is_in_word(char c)
{
	return g_ascii_isalnum(c) || c == '.' || c == ':' || c == '-' || c == '_' || (c & 0x80);
}

/* A word takes the separators before it, so that a column which widens changes one word only. */
static GArray *cut(struct piece text, enum level level)
{
	GArray *pieces = g_array_new(FALSE, FALSE, sizeof(struct piece));
	const char *end = text.start + text.length;

	for (const char *at = text.start, *start = at; at < end; start = at) {
		if (level == LEVEL_LINES) {
			at = (const char *)memchr(at, '\n', (size_t)(end - at)) ?: end - 1;
			at++;
		} else {
			while (at < end && !is_in_word(*at))
				at++;
			while (at < end && is_in_word(*at))
				at++;
		}
		g_array_append_vals(pieces, &(struct piece){start, (size_t)(at - start)}, 1);
	}
	return pieces;
}

static bool are_equal(struct piece a, struct piece b)
{
	return a.length == b.length && memcmp(a.start, b.start, a.length) == 0;
}

static void mark_words(struct piece text, GHashTable *places)
{
	g_autoptr(GArray) words = cut(text, LEVEL_WORDS);

	for (guint i = 0; i < words->len; i++)
		g_hash_table_add(places, (void *)g_array_index(words, struct piece, i).start);
}

static void compare(struct piece base, struct piece other, enum level level, GHashTable *places)
{
	g_autoptr(GArray) ours = cut(base, level), theirs = cut(other, level);
	const struct piece *a = (void *)ours->data, *b = (void *)theirs->data;
	guint first = 0, a_end = ours->len, b_end = theirs->len;

	if (a_end == b_end) {
		for (guint i = 0; i < a_end; i++) {
			if (!are_equal(a[i], b[i]) && level == LEVEL_LINES)
				compare(a[i], b[i], LEVEL_WORDS, places);
			else if (!are_equal(a[i], b[i]))
				mark_words(a[i], places);
		}
		return;
	}
	while (first < MIN(a_end, b_end) && are_equal(a[first], b[first]))
		first++;
	while (first < MIN(a_end, b_end) && are_equal(a[a_end - 1], b[b_end - 1]))
		a_end--, b_end--;
	for (guint i = first; i < a_end; i++)
		mark_words(a[i], places);
	/* No word of the text has this key. */
	if (first == a_end)
		g_hash_table_add(places, (void *)~(uintptr_t)(first < ours->len ? a[first].start
										: base.start + base.length));
}

void words_find_differences(GBytes *base, GBytes *other, GHashTable *places)
{
	struct piece a = {g_bytes_get_data(base, NULL), g_bytes_get_size(base)};
	struct piece b = {g_bytes_get_data(other, NULL), g_bytes_get_size(other)};

	if (memchr(a.start, '\0', a.length))
		g_hash_table_add(places, (void *)a.start);
	else
		compare(a, b, LEVEL_LINES, places);
}
