/* Each distinct text is kept once. The words that vary between a question's plain answers are discounted, and
 * an optimized answer is wrong if it differs anywhere else.
 *
 * Where the plain build varies at all, some rare variation will by chance show in the optimized runs alone.
 * So then an answer must be wrong in most of them. */
#include "release/answers.h"

#include "common/bytes.h"
#include "common/each.h"
#include "release/words.h"

enum { ROOM_BYTES = 512 << 20 };

struct text {
	uint64_t hash;
	GBytes *bytes; /* NULL once the room is used up; the text then counts as one word */
};

struct question {
	uint64_t line;
	GPtrArray *plain[ANSWER_PARTS];     /* the distinct struct text */
	GPtrArray *optimized[ANSWER_PARTS]; /* one for each run */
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

	for (int part = 0; part < ANSWER_PARTS; part++) {
		g_ptr_array_unref(question->plain[part]);
		g_ptr_array_unref(question->optimized[part]);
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

static struct text *find_text(struct answers *answers, const GString *string)
{
	uint64_t hash = hash_bytes(0, string->str, string->len);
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

static struct question *find_question(struct answers *answers, const void *pointer, uint64_t line)
{
	struct question *question = g_hash_table_lookup(answers->by_pointer, pointer);

	if (question)
		return question;
	question = g_new(struct question, 1);
	question->line = line;
	for (int part = 0; part < ANSWER_PARTS; part++) {
		question->plain[part] = g_ptr_array_new();
		question->optimized[part] = g_ptr_array_new();
	}
	g_ptr_array_add(answers->questions, question);
	g_hash_table_insert(answers->by_pointer, (void *)pointer, question);
	return question;
}

void answers_add(struct answers *answers, const void *question, uint64_t line, bool is_optimized,
		 const GString *const parts[ANSWER_PARTS])
{
	struct question *asked = find_question(answers, question, line);

	for (int part = 0; part < ANSWER_PARTS; part++) {
		struct text *text = find_text(answers, parts[part]);

		if (is_optimized)
			g_ptr_array_add(asked->optimized[part], text);
		else if (!g_ptr_array_find(asked->plain[part], text, NULL))
			g_ptr_array_add(asked->plain[part], text);
		answers->varies |= asked->plain[part]->len > 1;
	}
}

static bool is_wrong(const GPtrArray *plain, GHashTable *varying, const struct text *text)
{
	const struct text *base = plain->pdata[0];

	if (plain->len == 1 || g_ptr_array_find((GPtrArray *)plain, text, NULL))
		return text != base && plain->len == 1;
	if (!varying || !text->bytes)
		return false;

	g_autoptr(GHashTable) places = g_hash_table_new(NULL, NULL);
	GHashTableIter iterator;

	words_find_differences(base->bytes, text->bytes, places);
	g_hash_table_iter_init(&iterator, places);
	for (void *place = NULL; g_hash_table_iter_next(&iterator, &place, NULL);)
		if (!g_hash_table_contains(varying, place))
			return true;
	return false;
}

/* NULL if a text was not kept. */
static GHashTable *find_varying_places(const GPtrArray *plain)
{
	g_autoptr(GHashTable) places = g_hash_table_new(NULL, NULL);
	const struct text *base = plain->pdata[0];

	FOR_EACH_POINTER (struct text, text, plain) {
		if (!text->bytes)
			return NULL;
		if (text != base)
			words_find_differences(base->bytes, text->bytes, places);
	}
	return g_steal_pointer(&places);
}

/* An example of a wrong answer, or NULL if the optimized build passes. */
static const struct text *judge_part(const struct answers *answers, const GPtrArray *plain,
				     const GPtrArray *optimized)
{
	g_autoptr(GHashTable) varying = find_varying_places(plain);
	const struct text *example = NULL;
	guint wrong_count = 0;

	FOR_EACH_POINTER (struct text, text, optimized) {
		if (is_wrong(plain, varying, text)) {
			example = text;
			wrong_count++;
		}
	}
	return answers->varies && wrong_count * 2 <= optimized->len ? NULL : example;
}

struct judgement answers_judge(const struct answers *answers)
{
	struct judgement judgement = {.compared = answers->questions->len};

	FOR_EACH_POINTER (struct question, question, answers->questions) {
		const struct text *wrong = NULL;

		judgement.discounted += question->plain[0]->len > 1 || question->plain[1]->len > 1;
		for (int part = 0; part < ANSWER_PARTS && !wrong && question->plain[part]->len; part++) {
			wrong = judge_part(answers, question->plain[part], question->optimized[part]);
			if (wrong && !judgement.different++) {
				judgement.line = question->line;
				judgement.plain =
					((const struct text *)question->plain[part]->pdata[0])->bytes;
				judgement.optimized = wrong->bytes;
			}
		}
	}
	return judgement;
}
