#include "miner/chains.h"

#include "common/each.h"

/* Frequent transitions show in a part of each burst as well as in the whole. */
enum { SAMPLED_EVENTS = 1 << 15 };

struct transition {
	uint32_t from, to;
	uint64_t count;
};

struct link {
	const struct unit *unit;
	struct link *previous, *next;
	struct link *other_end; /* valid at both ends of a chain */
};

static int compare_transitions(const void *left, const void *right)
{
	const struct transition *a = left, *b = right;

	if (a->count != b->count)
		return COMPARE(b->count, a->count);
	return a->from != b->from ? COMPARE(a->from, b->from) : COMPARE(a->to, b->to);
}

/* Within groups only, most frequent first. */
static GArray *count_transitions(const struct program *program, const struct link *links)
{
	g_autoptr(GHashTable) positions = g_hash_table_new(NULL, NULL);
	GArray *transitions = g_array_new(FALSE, FALSE, sizeof(struct transition));

	FOR_EACH_POINTER (struct burst, burst, program->bursts) {
		g_autoptr(GBytes) bytes = burst_unpack(burst);
		const uint32_t *events = g_bytes_get_data(bytes, NULL);

		for (uint64_t i = 1; i < MIN(burst->event_count, SAMPLED_EVENTS); i++) {
			struct transition transition = {events[i - 1] - 1, events[i] - 1, 0};
			void *key =
				(void *)((uintptr_t)transition.from * program->units->len + transition.to);

			if (links[transition.from].unit->group != links[transition.to].unit->group)
				continue;
			guint position = GPOINTER_TO_UINT(g_hash_table_lookup(positions, key));

			if (!position) {
				g_array_append_val(transitions, transition);
				g_hash_table_insert(positions, key,
						    GUINT_TO_POINTER(position = transitions->len));
			}
			g_array_index(transitions, struct transition, position - 1).count++;
		}
	}
	g_array_sort(transitions, compare_transitions);
	return transitions;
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

static int compare_chains(const void *left, const void *right, void *page_bytes)
{
	const struct unit *a = (*(struct link *const *)left)->unit, *b = (*(struct link *const *)right)->unit;
	int large = COMPARE(a->size_bytes > *(uint32_t *)page_bytes, b->size_bytes > *(uint32_t *)page_bytes);

	if (a->group != b->group)
		return COMPARE(a->group, b->group);
	if (large)
		return large;
	return a->touches != b->touches ? COMPARE(b->touches, a->touches)
					: COMPARE(a->first_touch, b->first_touch);
}

void chains_append_groups(const struct program *program, uint32_t page_bytes, GPtrArray *order)
{
	uint32_t count = program->units->len;
	g_autofree struct link *links = g_new(struct link, count);
	g_autoptr(GPtrArray) heads = g_ptr_array_new();

	for (uint32_t i = 0; i < count; i++)
		links[i] = (struct link){.unit = program->units->pdata[i], .other_end = &links[i]};

	g_autoptr(GArray) transitions = count_transitions(program, links);

	FOR_EACH (struct transition, transition, transitions)
		if (MAX(links[transition->from].unit->size_bytes, links[transition->to].unit->size_bytes) <=
		    page_bytes)
			join(&links[transition->from], &links[transition->to]);
	for (uint32_t i = 0; i < count; i++)
		if (links[i].unit->group && !links[i].previous)
			g_ptr_array_add(heads, &links[i]);
	g_ptr_array_sort_with_data(heads, compare_chains, &page_bytes);
	FOR_EACH_POINTER (struct link, head, heads)
		for (const struct link *link = head; link; link = link->next)
			g_ptr_array_add(order, (void *)link->unit);
}
