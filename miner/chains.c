#include "miner/chains.h"

#include "common/each.h"

enum {
	/* Frequent transitions show in a part of each stretch as well as in the whole. */
	SAMPLED_TOUCHES = 1 << 20, /* in all */
	/* How many of the next units, by heat, a unit may be chained to. */
	REACH = 64,
};

/* What a pair gains if all of the first unit's transitions lead to the second. */
static const double direction_bonus = 0.25;

struct link {
	const struct item *item;
	struct link *previous, *next;
	struct link *other_end; /* valid at both ends of a chain */
	uint32_t window_count;
	double likeness; /* to its companion */
};

struct pair {
	struct link *from, *to;
	double gain;
};

struct transitions {
	GHashTable *counts; /* by transition_key(), within groups only */
	uint32_t *totals;   /* by unit */
};

/* GLib hashes the low half alone. */
static void *transition_key(uint32_t from, uint32_t to)
{
	return (void *)((uint64_t)from << 32 | (uint32_t)(from * G_MAXUINT16 + to));
}

static void count_transitions(const struct program *program, struct transitions *transitions)
{
	struct unit *const *units = (void *)program->units->pdata;

	FOR_EACH_POINTER (GArray, stretch, program->stretches) {
		const uint32_t *touches = (void *)stretch->data;

		for (guint i = 1; i < MIN(stretch->len, SAMPLED_TOUCHES / program->stretches->len); i++) {
			uint32_t from = touches[i - 1], to = touches[i];
			void *key = transition_key(from, to);

			transitions->totals[from]++;
			if (units[from]->group == units[to]->group)
				g_hash_table_insert(transitions->counts, key,
						    (char *)g_hash_table_lookup(transitions->counts, key) +
							    1);
		}
	}
}

static void add_pair(GArray *pairs, const struct transitions *transitions, struct link *from, struct link *to)
{
	uint32_t index = from->item->unit_index;
	double count = GPOINTER_TO_UINT(
		g_hash_table_lookup(transitions->counts, transition_key(index, to->item->unit_index)));
	double share = count / MAX(transitions->totals[index], 1);
	struct pair pair = {from, to,
			    (windows_count_short(from->item->signature, to->item->signature) + share) *
				    (1 + direction_bonus * share)};

	if (pair.gain > 0 && !from->item->is_large && !to->item->is_large)
		g_array_append_val(pairs, pair);
}

/* The companion serves only to explain the layout. Another slice of the same function would explain nothing.
 */
static void offer_companion(struct link *link, const struct link *other, uint32_t shared)
{
	struct unit *unit = link->item->unit;
	const char *symbol = other->item->unit->symbol;
	double likeness = (double)shared / (link->window_count + other->window_count - shared);
	size_t stem_bytes = strcspn(symbol, ".");

	if (!shared || likeness <= link->likeness ||
	    (strcspn(unit->symbol, ".") == stem_bytes && strncmp(unit->symbol, symbol, stem_bytes) == 0))
		return;
	link->likeness = likeness;
	unit->companion = symbol;
	unit->companion_share = (double)shared / link->window_count;
}

/* The sort is stable. */
static int compare_gains(const void *a, const void *b)
{
	return COMPARE(((const struct pair *)b)->gain, ((const struct pair *)a)->gain);
}

static void join(struct link *tail, struct link *head)
{
	if (tail->next || head->previous || tail->other_end == head)
		return;

	struct link *first = tail->other_end, *last = head->other_end;

	tail->next = head;
	head->previous = tail;
	first->other_end = last;
	last->other_end = first;
}

static int compare_links(const void *left, const void *right)
{
	const struct item *a = ((const struct link *)left)->item, *b = ((const struct link *)right)->item;

	if (a->unit->group != b->unit->group)
		return COMPARE(a->unit->group, b->unit->group);
	return a->is_large != b->is_large ? COMPARE(a->is_large, b->is_large)
					  : COMPARE(b->unit->short_windows, a->unit->short_windows);
}

void chains_append_groups(const struct program *program, const GArray *items, GPtrArray *order)
{
	g_autoptr(GArray) links = g_array_new(FALSE, FALSE, sizeof(struct link));
	g_autoptr(GArray) pairs = g_array_new(FALSE, FALSE, sizeof(struct pair));
	g_autoptr(GHashTable) counts = g_hash_table_new(NULL, NULL);
	g_autofree uint32_t *totals = g_new0(uint32_t, program->units->len);
	struct transitions transitions = {counts, totals};

	FOR_EACH (struct item, item, items)
		g_array_append_vals(links,
				    &(struct link){.item = item,
						   .window_count = windows_count_shared(item->signature,
											item->signature)},
				    1);
	g_array_sort(links, compare_links);
	count_transitions(program, &transitions);
	FOR_EACH (struct link, link, links) {
		const struct link *end = MIN(link + REACH, &g_array_index(links, struct link, links->len));

		link->other_end = link;
		for (struct link *other = link + 1;
		     other < end && other->item->unit->group == link->item->unit->group; other++) {
			uint32_t shared = windows_count_shared(link->item->signature, other->item->signature);

			offer_companion(link, other, shared);
			offer_companion(other, link, shared);
			add_pair(pairs, &transitions, link, other);
			add_pair(pairs, &transitions, other, link);
		}
	}
	g_array_sort(pairs, compare_gains);
	FOR_EACH (struct pair, pair, pairs)
		join(pair->from, pair->to);
	FOR_EACH (struct link, head, links)
		for (const struct link *link = head->previous ? NULL : head; link; link = link->next)
			g_ptr_array_add(order, link->item->unit);
}
