#include "cli/config_text.h"

#include "common/diag.h"

static enum setting_kind kind_of(const char *key)
{
	const struct setting *setting = setting_table;

	while (g_strcmp0(setting->key, key) != 0)
		setting++;
	return setting->kind;
}

/* Whether the reader would take quotes, space or a comment off the bare value, or refuse it. */
static bool needs_quotes(enum setting_kind kind, const char *value)
{
	const char *closing = *value == '"' || *value == '\'' ? strchr(value + 1, *value) : NULL;

	if (kind == SETTING_PATHS)
		return false;
	if (kind == SETTING_VERBATIM)
		return closing && g_regex_match_simple("^.\\s*(#|$)", closing, G_REGEX_RAW, 0);
	return closing || g_regex_match_simple("^\\s|\\s$|(^|\\s)[#;]", value, G_REGEX_RAW, 0);
}

void config_text_set(GString *text, const char *key, const char *value)
{
	const char *name = strchr(key, '.') + 1;
	const char *quote = !needs_quotes(kind_of(key), value) ? "" : strchr(value, '"') ? "'" : "\"";

	if (strpbrk(value, "\r\n") || g_str_has_suffix(value, "\\") || (*quote && strchr(value, *quote)))
		die("'%s' in " DEFAULT_CONFIG " cannot hold a line break, a last backslash, or this mix of "
		    "quotes: %s",
		    name, value);

	g_autofree char *line_off = g_strconcat("\n#", name, " = ", NULL);
	g_autofree char *line_on = g_strconcat(name, " = ", quote, value, quote, NULL);
	const char *found = strstr(text->str, line_off);

	g_assert(found);

	gssize start = found + 1 - text->str;

	g_string_erase(text, start, (gssize)strcspn(found + 1, "\n"));
	g_string_insert(text, start, line_on);
}
