/* Which differences between answers count. */
#include "release/answers.h"

static const struct example {
	const char *name, *plain[2], *optimized;
	bool differs;
} examples[] = {
	{"equal", {"a b", "a b"}, "a b", false},
	{"one-byte", {"a b", "a b"}, "a c", true},
	{"empty", {"", ""}, "a", true},
	{"varying-word", {"t=1.5 ok", "t=20.25 ok"}, "t=3 ok", false},
	{"beside-a-varying-word",
	 {"{\"t\":1,\"sum\":7}", "{\"t\":2,\"sum\":7}"},
	 "{\"t\":3,\"sum\":8}",
	 true},
	{"between-varying-words", {"1 a 1", "2 a 2"}, "3 b 3", true},
	{"widening-column", {"n   9 ok\n", "n  10 ok\n"}, "n 100 ok\n", false},
	{"other-line", {"1\nok\n", "2\nok\n"}, "3\nno\n", true},
	{"extra-line", {"1\nok\n", "2\nok\n"}, "1\nok\nmore\n", true},
	{"missing-line", {"1\nok\n", "2\nok\n"}, "1\n", true},
	{"varying-number-of-lines", {"a\n1\nz\n", "a\n2\n3\nz\n"}, "a\n4\n5\n6\nz\n", false},
	{"after-varying-lines", {"a\n1\nz\n", "a\n2\n3\nz\n"}, "a\n4\n5\ny\n", true},
	{"sometimes-empty", {"", "warning\n"}, "other warning\n", false},
};

static void add(struct answers *answers, bool is_optimized, const char *text)
{
	g_autoptr(GString) head = g_string_new("200"), body = g_string_new(text);

	answers_add(answers, examples, 1, is_optimized, (const GString *[]){head, body});
}

static void test_example(const void *data)
{
	const struct example *example = data;
	OWNED(answers) answers = answers_new();

	add(answers, false, example->plain[0]);
	add(answers, true, example->optimized);
	add(answers, false, example->plain[1]);
	g_assert_cmpuint(answers_judge(answers).different, ==, example->differs);
}

static void test_rare_difference(void)
{
	OWNED(answers) answers = answers_new();

	add(answers, false, "1 ok");
	add(answers, true, "1 ok");
	add(answers, true, "1 ok");
	add(answers, true, "1 no");
	g_assert_cmpuint(answers_judge(answers).different, ==, 1);
	add(answers, false, "2 ok");
	g_assert_cmpuint(answers_judge(answers).different, ==, 0);
}

/* Together, these answers exceed the room for texts. */
static void test_many_rounds(void)
{
	OWNED(answers) answers = answers_new();
	g_autofree char *filler = g_strnfill(8 << 20, 'x');

	for (int run = 0; run < 70; run++) {
		bool is_optimized = run == 1;
		g_autofree char *text = g_strdup_printf("%d %s\n%s", run, is_optimized ? "no" : "ok", filler);

		add(answers, is_optimized, text);
	}
	g_assert_cmpuint(answers_judge(answers).different, ==, 1);
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	for (size_t i = 0; i < G_N_ELEMENTS(examples); i++) {
		g_autofree char *path = g_strconcat("/answers/", examples[i].name, NULL);

		g_test_add_data_func(path, &examples[i], test_example);
	}
	g_test_add_func("/answers/a-rare-difference-counts-where-plain-never-varies", test_rare_difference);
	g_test_add_func("/answers/many-rounds-hide-no-difference", test_many_rounds);
	return g_test_run();
}
