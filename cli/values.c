/* From a setting's text to its value. */
#include "cli/settings.h"

#include "common/bytes.h"
#include "common/diag.h"

#include <errno.h>
#include <inttypes.h>

struct suffix {
	const char *names;
	int64_t factor;
};

static const struct suffix no_suffixes[] = {{"", 1}, {0}};
static const struct suffix size_suffixes[] = {{"|b", 1}, {"k|kb|kib", 1024}, {0}};
static const struct suffix time_suffixes[] = {
	{"|s|sec|second|seconds", 1}, {"m|min|minute|minutes", 60}, {"h|hour|hours", 3600},
	{"d|day|days", 86400},        {"w|week|weeks", 604800},     {0},
};

/* The place of `text` among names that are joined by '|', whatever its case; or -1. */
static int find_name(const char *names, const char *text)
{
	g_auto(GStrv) list = g_strsplit(names, "|", -1);

	for (int i = 0; list[i]; i++)
		if (g_ascii_strcasecmp(list[i], text) == 0)
			return i;
	return *names || *text ? -1 : 0;
}

/* -1 unless the text is digits and one of the suffixes. */
static int64_t read_quantity(const char *text, const struct suffix *suffixes)
{
	char *end = NULL;

	errno = 0;

	int64_t number = g_ascii_strtoll(text, &end, 10);

	if (!g_ascii_isdigit(*text) || errno == ERANGE)
		return -1;
	for (end += *end == ' '; suffixes->names; suffixes++)
		if (find_name(suffixes->names, end) >= 0)
			return __builtin_mul_overflow(number, suffixes->factor, &number) ? -1 : number;
	return -1;
}

static char *assign_quantity(const struct setting *setting, const char *text, const struct suffix *suffixes,
			     const char *noun)
{
	int64_t number = read_quantity(text, suffixes);

	if (number < setting->least || number > setting->most ||
	    (setting->kind == SETTING_PAGE && (number & (number - 1))))
		return g_strdup_printf("%s from %" PRId64 " to %" PRId64, noun, setting->least,
				       setting->most);
	*(int64_t *)setting->value = number;
	return NULL;
}

static char *assign_moment(int64_t *moment_s, const char *text)
{
	/* A bare number could be days as well as seconds, or a year. */
	int64_t ago_s = read_quantity(text, no_suffixes) < 0 ? read_quantity(text, time_suffixes) : -1;
	g_autofree char *with_time = g_strconcat(text, strpbrk(text, "T ") ? "" : "T00:00:00", NULL);
	g_autoptr(GTimeZone) zone = g_time_zone_new_local();
	g_autoptr(GDateTime) date = g_date_time_new_from_iso8601(with_time, zone);

	if (ago_s < 0 && !date)
		return g_strdup(
			"a time ago, as in 12h or 7d, or a date, as in 2026-03-01 or 2026-03-01T09:00:00");
	*moment_s = MAX(1, date ? g_date_time_to_unix(date) : g_get_real_time() / G_USEC_PER_SEC - ago_s);
	return NULL;
}

static const char *resolve(const char *path, const char *folder)
{
	bool is_home = folder && g_str_has_prefix(path, "~/");

	if (!is_home &&
	    (!folder || g_str_equal(folder, ".") || g_path_is_absolute(path) || g_str_equal(path, "-")))
		return text_intern(path);

	g_autofree char *joined = g_build_filename(is_home ? g_get_home_dir() : folder, path + is_home, NULL);

	return text_intern(joined);
}

static char *assign_paths(char ***paths, const char *text, const char *folder)
{
	g_auto(GStrv) words = NULL;
	g_autoptr(GStrvBuilder) list = g_strv_builder_new();

	if (!g_shell_parse_argv(text, NULL, &words, NULL))
		return g_strdup("a list of files, with quotes around any that holds a space");
	for (char **word = words; *word; word++) {
		if (word[1] && g_str_has_suffix(*word, ","))
			(*word)[strlen(*word) - 1] = '\0';
		if (**word)
			g_strv_builder_add(list, resolve(*word, folder));
	}
	g_strfreev(*paths);
	*paths = g_strv_builder_end(list);
	return NULL;
}

/* By key. */
static GHashTable *texts;

const char *setting_text(const char *key)
{
	return texts ? g_hash_table_lookup(texts, key) : NULL;
}

uint64_t settings_digest(void)
{
	uint64_t digest = 1;

	for (const struct setting *setting = setting_table; setting->value; setting++)
		if (setting->key && setting_text(setting->key) && !g_str_has_prefix(setting->key, "run."))
			digest = hash_text(hash_text(digest, setting->key), setting_text(setting->key));
	return digest;
}

enum pgo settings_pgo(void)
{
	if (settings.adds_lto && !settings.uses_pgo)
		die_usage("--lto needs --pgo; for LTO alone, add -flto to the build's own flags");
	return settings.adds_lto ? PGO_WITH_LTO : settings.uses_pgo ? PGO_ON : PGO_OFF;
}

void setting_clear(const struct setting *setting)
{
	if (setting->kind == SETTING_PATHS)
		g_strfreev(*(char ***)setting->value);
	*(void **)setting->value = NULL;
}

char *setting_assign(const struct setting *setting, const char *text, const char *folder)
{
	int choice = 0;

	texts = texts ?: g_hash_table_new(g_str_hash, g_str_equal);
	if (setting->key)
		g_hash_table_insert(texts, (void *)setting->key, (void *)text_intern(text));

	switch (setting->kind) {
	case SETTING_FLAG:
		choice = find_name("no|yes|false|true|off|on|0|1", text);
		*(bool *)setting->value = choice % 2;
		return choice < 0 ? g_strdup("yes or no") : NULL;
	case SETTING_CHOICE:
		choice = find_name(setting->placeholder, text);
		*(unsigned *)setting->value = (unsigned)choice;
		return choice < 0 ? g_strconcat("one of ", setting->placeholder, NULL) : NULL;
	case SETTING_TEXT:
	case SETTING_VERBATIM:
	case SETTING_PATH:
		*(const char **)setting->value = resolve(text, setting->kind == SETTING_PATH ? folder : NULL);
		return NULL;
	case SETTING_PATHS:
		return assign_paths(setting->value, text, folder);
	case SETTING_NUMBER:
		return assign_quantity(setting, text, no_suffixes, "a whole number");
	case SETTING_SECONDS:
		return assign_quantity(setting, text, time_suffixes,
				       "a time such as 90s, 15m or 2h, in seconds");
	case SETTING_PAGE:
		return assign_quantity(setting, text, size_suffixes, "a power of two");
	case SETTING_MOMENT:
		return assign_moment(setting->value, text);
	}
	g_assert_not_reached();
}
