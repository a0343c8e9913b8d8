/* Each tests/rewriter/NAME.i is rewritten and compared with NAME.expected, in which tracers are shortened to
 * words like ENTER. A '?' marks one that tests the flag. */
#include <string.h>

#include "common/each.h"
#include "common/site.h"
#include "instrumenter/function_tracers.h"

#define CASES "tests/rewriter"

static gboolean shorten_tracer(const GMatchInfo *match, GString *result, void *unused)
{
	static const char *const words[SITE_KINDS] = {"ENTER", "EXIT", "TAIL", "RESUME"};
	g_autofree char *guard = g_match_info_fetch(match, 1);
	g_autofree char *digits = g_match_info_fetch(match, 2);
	unsigned site = g_ascii_strtoull(digits, NULL, 10);

	g_string_append_printf(result, "%s%u%s", words[site % SITE_KINDS], site / SITE_KINDS,
			       *guard ? "?" : "");
	return FALSE;
}

static char *shorten(const char *text)
{
	g_autoptr(GRegex) tracer = g_regex_new("if \\((!__slicer_left && |)"
					       "__builtin_expect\\(__slicer_gates\\[(\\d+)\\], 0\\)\\) "
					       "slicer_hit\\(&__slicer_gates\\[\\2\\]\\);",
					       0, 0, NULL);

	return g_regex_replace_eval(tracer, text, -1, 0, 0, shorten_tracer, NULL, NULL);
}

static void test_case(const void *input_path)
{
	g_autofree char *stem = g_strndup(input_path, strlen(input_path) - strlen(".i"));
	g_autofree char *expected_path = g_strconcat(stem, ".expected", NULL);
	g_autofree char *input = NULL;
	g_autofree char *expected = NULL;
	g_autoptr(GArray) functions = traced_functions_new();
	g_autoptr(GError) error = NULL;

	g_assert_true(g_file_get_contents(input_path, &input, NULL, NULL));
	g_assert_true(g_file_get_contents(expected_path, &expected, NULL, NULL));

	g_autoptr(GString) output = function_tracers_insert(input, strlen(input), NULL, functions, &error);

	g_assert_no_error(error);

	g_autofree char *actual = shorten(output->str);

	g_assert_cmpstr(actual, ==, expected);
}

/* Checks the list of traced functions, written as "symbol(callees)" for each. */
static void assert_listed(const char *text, GHashTable *emitted, const char *expected)
{
	g_autoptr(GArray) functions = traced_functions_new();
	g_autoptr(GString) output = function_tracers_insert(text, strlen(text), emitted, functions, NULL);
	g_autoptr(GString) listed = g_string_new(NULL);

	g_assert_nonnull(output);
	FOR_EACH (struct traced_function, function, functions) {
		g_assert_cmpuint(function->site_count, ==, SITE_KINDS);
		g_string_append_printf(listed, "%s(%s)", function->symbol, function->callees);
	}
	g_assert_cmpstr(listed->str, ==, expected);
}

static void test_callees_are_direct_calls(void)
{
	assert_listed(
		"int a(), b(), (*pointer)(); struct s { int (*c)(); } *s;"
		"void f(int b()) { a(a()); b(); pointer(); s->c(); (a)(); implicit(); __builtin_trap(); }",
		NULL, "f(a implicit)");
	assert_listed("void f(void) { void inner(void) { a(); } inner(); }", NULL, "f(inner)inner(a)");
}

static void test_inline_functions_follow_the_object(void)
{
	g_autoptr(GHashTable) emitted = g_hash_table_new(g_str_hash, g_str_equal);

	g_hash_table_add(emitted, (void *)"kept");
	assert_listed("static inline void gone(void) { a(); gone(); }"
		      "inline void kept(void) { b(); }"
		      "void f(void) { gone(); kept(); }",
		      emitted, "kept(b)f(gone kept a)");
}

static void test_symbols_are_the_assemblers(void)
{
	assert_listed("void f(void) __asm__(\"\" \"g\"); void f(void) {} void caf\\U000000e9(void) { f(); }",
		      NULL, "g()caf\xc3\xa9(g)");
}

static void test_syntax_error_lists_nothing(void)
{
	const char *text = "# 4 \"a.c\"\nvoid f(void) {}\nvoid g(void) { else; }";
	g_autoptr(GArray) functions = traced_functions_new();
	g_autoptr(GError) error = NULL;

	g_assert_null(function_tracers_insert(text, strlen(text), NULL, functions, &error));
	g_assert_cmpstr(error->message, ==, "a.c:5: unexpected 'else'");
	g_assert_cmpuint(functions->len, ==, 0);
}

static void add_cases(void)
{
	g_autoptr(GDir) folder = g_dir_open(CASES, 0, NULL);
	const char *name;

	g_assert_nonnull(folder);
	while ((name = g_dir_read_name(folder))) {
		g_autofree char *test = g_strconcat("/function-tracers/rewrites/", name, NULL);

		if (g_str_has_suffix(name, ".i"))
			g_test_add_data_func_full(test, g_build_filename(CASES, name, NULL), test_case,
						  g_free);
	}
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	add_cases();
	g_test_add_func("/function-tracers/callees-are-direct-calls", test_callees_are_direct_calls);
	g_test_add_func("/function-tracers/inline-functions-follow-the-object",
			test_inline_functions_follow_the_object);
	g_test_add_func("/function-tracers/symbols-are-the-assemblers", test_symbols_are_the_assemblers);
	g_test_add_func("/function-tracers/syntax-error-lists-nothing", test_syntax_error_lists_nothing);
	return g_test_run();
}
