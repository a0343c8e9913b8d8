#include "release/words.h"

#include "common/each.h"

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

GArray *places_new(void)
{
	return g_array_new(FALSE, FALSE, sizeof(struct span));
}

/* The span must not begin before the last one does. */
static void append_span(GArray *places, struct span span)
{
	struct span *last = places->len ? &g_array_index(places, struct span, places->len - 1) : NULL;

	if (last && span.from <= last->to)
		last->to = MAX(last->to, span.to);
	else
		g_array_append_val(places, span);
}

static int compare_spans(const void *a, const void *b)
{
	return COMPARE(((const struct span *)a)->from, ((const struct span *)b)->from);
}

void places_add(GArray *places, const GArray *more)
{
	g_autoptr(GArray) all = g_array_append_vals(g_array_copy(places), more->data, more->len);

	g_array_sort(all, compare_spans);
	g_array_set_size(places, 0);
	FOR_EACH (struct span, span, all)
		append_span(places, *span);
}

bool places_cover(const GArray *places, const GArray *others)
{
	guint i = 0;

	FOR_EACH (struct span, other, others) {
		while (i < places->len && g_array_index(places, struct span, i).to < other->to)
			i++;
		if (i == places->len || g_array_index(places, struct span, i).from > other->from)
			return false;
	}
	return true;
}

struct differences {
	const char *base;
	GArray *places;
};

/* An empty piece stands for the gap before its start. */
static void mark(struct piece piece, const struct differences *found)
{
	size_t gap = 2 * (size_t)(piece.start - found->base);

	append_span(found->places, (struct span){gap + (piece.length > 0), gap + 2 * piece.length + 1});
}

static void compare(struct piece base, struct piece other, enum level level, const struct differences *found)
{
	g_autoptr(GArray) ours = cut(base, level), theirs = cut(other, level);
	const struct piece *a = (void *)ours->data, *b = (void *)theirs->data;
	guint first = 0, a_end = ours->len, b_end = theirs->len;

	if (a_end == b_end) {
		for (guint i = 0; i < a_end; i++) {
			if (!are_equal(a[i], b[i]) && level == LEVEL_LINES)
				compare(a[i], b[i], LEVEL_WORDS, found);
			else if (!are_equal(a[i], b[i]))
				mark(a[i], found);
		}
		return;
	}
	while (first < MIN(a_end, b_end) && are_equal(a[first], b[first]))
		first++;
	while (first < MIN(a_end, b_end) && are_equal(a[a_end - 1], b[b_end - 1]))
		a_end--, b_end--;
	for (guint i = first; i < a_end; i++)
		mark(a[i], found);
	if (first == a_end)
		mark((struct piece){first < ours->len ? a[first].start : base.start + base.length, 0}, found);
}

GArray *words_find_differences(GBytes *base, GBytes *other)
{
	struct piece a = {g_bytes_get_data(base, NULL), g_bytes_get_size(base)};
	struct piece b = {g_bytes_get_data(other, NULL), g_bytes_get_size(other)};
	struct differences found = {a.start, places_new()};

	if (memchr(a.start, '\0', a.length))
		mark(a, &found);
	else
		compare(a, b, LEVEL_LINES, &found);
	return found.places;
}
