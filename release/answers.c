/* A question's first plain answer is its base, and the later ones are known by the places where they differ
 * from it, so memory does not grow with the rounds. The places that vary in the plain build are discounted,
 * and an optimized answer is wrong if it differs anywhere else.
 *
 * Where the plain build varies at all, some rare variation will by chance show in the optimized runs alone.
 * So then an answer must be wrong in most of them. */
#include "release/answers.h"

#include "common/bytes.h"
#include "common/each.h"
#include "release/words.h"

enum { ROOM_BYTES = 512 << 20 };

/* Equal texts are kept once. */
struct text {
	uint64_t hash;
	GBytes *bytes; /* NULL once the room is used up; the text then counts as one word */
};

/* An optimized answer that differs where no plain one had so far. */
struct suspect {
	GArray *places;
	const struct text *text;
};

struct part {
	const struct text *base;
	GArray *varying; /* places */
	GArray *suspects;
};

struct question {
	uint64_t line;
	unsigned optimized_count;
	struct part parts[ANSWER_PARTS];
};

struct answers {
	GHashTable *texts, *by_pointer;
	GPtrArray *questions;
	uint64_t kept_bytes;
	bool varies;
};

static void text_free(void *element)
{
	g_bytes_unref(((struct text *)element)->bytes);
	g_free(element);
}

static void question_free(void *element)
{
	struct question *question = element;

	for (struct part *part = question->parts; part < question->parts + ANSWER_PARTS; part++) {
		FOR_EACH (struct suspect, suspect, part->suspects)
			g_array_unref(suspect->places);
		g_array_unref(part->suspects);
		g_array_unref(part->varying);
	}
	g_free(question);
}

struct answers *answers_new(void)
{
	struct answers answers = {g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, text_free),
				  g_hash_table_new(NULL, NULL), g_ptr_array_new_with_free_func(question_free),
				  0, false};

	return g_memdup2(&answers, sizeof answers);
}

void answers_free(struct answers *answers)
{
	g_hash_table_unref(answers->texts);
	g_hash_table_unref(answers->by_pointer);
	g_ptr_array_unref(answers->questions);
	g_free(answers);
}

static uint64_t hash_string(const GString *string)
{
	return hash_bytes(0, string->str, string->len);
}

static struct text *keep_text(struct answers *answers, const GString *string)
{
	uint64_t hash = hash_string(string);
	struct text *text = g_hash_table_lookup(answers->texts, &hash);

	if (text)
		return text;
	text = g_new0(struct text, 1);
	text->hash = hash;
	answers->kept_bytes += string->len;
	if (answers->kept_bytes <= ROOM_BYTES)
		text->bytes = g_bytes_new_take(g_memdup2(string->str, string->len + 1), string->len);
	g_hash_table_insert(answers->texts, &text->hash, text);
	return text;
}

static void add_question(struct answers *answers, const void *pointer, uint64_t line,
			 const GString *const bases[ANSWER_PARTS])
{
	struct question *question = g_new0(struct question, 1);

	question->line = line;
	for (int i = 0; i < ANSWER_PARTS; i++)
		question->parts[i] = (struct part){keep_text(answers, bases[i]), places_new(),
						   g_array_new(FALSE, FALSE, sizeof(struct suspect))};
	g_ptr_array_add(answers->questions, question);
	g_hash_table_insert(answers->by_pointer, (void *)pointer, question);
}

static GArray *find_differences(const struct text *base, const GString *string)
{
	if (!base->bytes)
		return g_array_append_vals(places_new(), &(struct span){0, 1}, 1);

	g_autoptr(GBytes) bytes = g_bytes_new_static(string->str, string->len);

	return words_find_differences(base->bytes, bytes);
}

static void add_part(struct answers *answers, struct part *part, bool is_optimized, const GString *string)
{
	if (hash_string(string) == part->base->hash)
		return;

	g_autoptr(GArray) places = find_differences(part->base, string);

	if (places_cover(part->varying, places))
		return;
	if (is_optimized) {
		struct suspect suspect = {g_steal_pointer(&places), keep_text(answers, string)};

		g_array_append_val(part->suspects, suspect);
	} else {
		places_add(part->varying, places);
		answers->varies = true;
	}
}

void answers_add(struct answers *answers, const void *question, uint64_t line, bool is_optimized,
		 const GString *const parts[ANSWER_PARTS])
{
	struct question *asked = g_hash_table_lookup(answers->by_pointer, question);

	if (!asked) {
		g_assert(!is_optimized);
		add_question(answers, question, line, parts);
		return;
	}
	asked->optimized_count += is_optimized;
	for (int i = 0; i < ANSWER_PARTS; i++)
		add_part(answers, &asked->parts[i], is_optimized, parts[i]);
}

/* An example of a wrong answer, or NULL if the optimized build passes. */
static const struct text *judge_part(const struct answers *answers, const struct part *part,
				     unsigned optimized_count)
{
	const struct text *example = NULL;
	unsigned wrong_count = 0;

	FOR_EACH (struct suspect, suspect, part->suspects) {
		if (!places_cover(part->varying, suspect->places)) {
			example = example ?: suspect->text;
			wrong_count++;
		}
	}
	return answers->varies && wrong_count * 2 <= optimized_count ? NULL : example;
}

struct judgement answers_judge(const struct answers *answers)
{
	struct judgement judgement = {.compared = answers->questions->len};

	FOR_EACH_POINTER (struct question, question, answers->questions) {
		const struct text *wrong = NULL;

		judgement.discounted += question->parts[0].varying->len || question->parts[1].varying->len;
		for (int i = 0; i < ANSWER_PARTS && !wrong; i++) {
			wrong = judge_part(answers, &question->parts[i], question->optimized_count);
			if (wrong && !judgement.different++) {
				judgement.line = question->line;
				judgement.plain = question->parts[i].base->bytes;
				judgement.optimized = wrong->bytes;
			}
		}
	}
	return judgement;
}
