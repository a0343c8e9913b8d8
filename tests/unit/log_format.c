/* Compiling LogFormat strings, and matching lines with them. */
#include "replay/log_format.h"

#include <string.h>

static void assert_field(struct log_span field, const char *expected)
{
	g_assert_cmpmem(field.text, field.length, expected, strlen(expected));
}

static void test_own_format(void)
{
	g_autoptr(LogFormat) format = log_format_new("web: %D|100%% %{USER-AGENT}i|%>s \"%r\"", NULL);
	char line[] = "web: 17|100% A b|404 \"GET /a\"";
	char other[] = "ftp: 17|100% A b|404 \"GET /a\"";
	struct log_span fields[LOG_FIELD_COUNT];

	g_assert_cmpint(log_format_match(format, (struct log_span){line, strlen(line)}, fields), ==,
			LOG_MATCH_FOUND);
	assert_field(fields[LOG_FIELD_AGENT], "A b");
	assert_field(fields[LOG_FIELD_STATUS], "404");
	assert_field(fields[LOG_FIELD_REQUEST], "GET /a");
	g_assert_null(fields[LOG_FIELD_REFERRER].text);
	g_assert_cmpint(log_format_match(format, (struct log_span){other, strlen(other)}, fields), ==,
			LOG_MATCH_NONE);
}

static void test_every_cut(void)
{
	static const char whole[] = "a, b [t z] \"GET /\\\"\\x41\" 200";
	size_t opened = strchr(whole, '"') + 1 - whole, closed = strrchr(whole, '"') + 1 - whole;
	g_autoptr(LogFormat) format = log_format_new("%h %t \"%r\" %s", NULL);

	for (size_t length = 1; length < sizeof whole; length++) {
		/* No terminator, so that the sanitizer sees a read past the end. */
		g_autofree char *line = g_memdup2(whole, length);
		struct log_span fields[LOG_FIELD_COUNT];
		enum log_match expected = length < opened ? LOG_MATCH_NONE : LOG_MATCH_CUT;

		g_assert_cmpint(log_format_match(format, (struct log_span){line, length}, fields), ==,
				length < closed ? expected : LOG_MATCH_FOUND);
	}
}

static void test_bad_formats(void)
{
	static const char *const descriptions[] = {"", "%h %s", "%r %", "%r %{Referer", "%h%r"};

	for (size_t i = 0; i < G_N_ELEMENTS(descriptions); i++) {
		g_autoptr(GError) error = NULL;

		g_assert_null(log_format_new(descriptions[i], &error));
		g_assert_nonnull(error);
	}
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_add_func("/log_format/fields-may-come-in-any-order", test_own_format);
	g_test_add_func("/log_format/a-cut-request-never-matches", test_every_cut);
	g_test_add_func("/log_format/bad-descriptions-are-refused", test_bad_formats);
	return g_test_run();
}
