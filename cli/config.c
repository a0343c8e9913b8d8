/* slicer.conf. GKeyFile would do the INI form, but it names no line, takes the last of two values silently,
 * and stops at a byte order mark or a ';' comment. */
#include "cli/settings.h"

#include "common/diag.h"
#include "common/text_file.h"

#include <inttypes.h>

enum { MOST_LINES = 10000 };

struct config {
	const char *path;
	char *folder, *section;
	uint64_t line;
	GHashTable *lines; /* a setting -> the line that gave it */
};

G_GNUC_PRINTF(2, 3) G_NORETURN static void refuse(const struct config *config, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	g_autofree char *message = g_strdup_vprintf(format, arguments);

	va_end(arguments);
	die_usage("%s:%" PRIu64 ": %s", config->path, config->line, message);
}

/* The keys of the present section, as a list for a message; "" if there is no such section. */
static char *list_keys(const struct config *config)
{
	g_autofree char *prefix = g_strconcat(config->section, ".", NULL);
	GString *list = g_string_new(NULL);

	for (const struct setting *setting = setting_table; setting->value; setting++)
		if (setting->key && g_str_has_prefix(setting->key, prefix))
			g_string_append_printf(list, "%s%s", list->len ? ", " : "",
					       setting->key + strlen(prefix));
	return g_string_free(list, FALSE);
}

static char *normalize_name(char *name)
{
	return g_strdelimit(g_ascii_strdown(g_strstrip(name), -1), "_ ", '-');
}

static bool is_comment(const char *text)
{
	text += strspn(text, " \t");
	return !*text || *text == '#' || *text == ';';
}

static void read_section(struct config *config, char *text)
{
	char *end = strchr(text, ']');

	if (!end || !is_comment(end + 1))
		refuse(config, "expected a section such as [build], not '%s'", text);
	*end = '\0';
	g_free(config->section);
	config->section = normalize_name(text + 1);

	g_autofree char *keys = list_keys(config);

	if (!*keys)
		refuse(config, "unknown section [%s]", text + 1);
}

static const struct setting *find_setting(const struct config *config, char *key)
{
	g_autofree char *name = normalize_name(key);

	if (!config->section)
		refuse(config, "'%s' comes before any section, such as [build]", key);

	g_autofree char *full_name = g_strconcat(config->section, ".", name, NULL);

	for (const struct setting *setting = setting_table; setting->value; setting++)
		if (g_strcmp0(setting->key, full_name) == 0)
			return setting;
	refuse(config, "unknown key '%s' in [%s], which takes %s", key, config->section, list_keys(config));
}

/* Takes off quotes around the whole value, and a comment behind it. */
static char *bare_value(const struct setting *setting, char *value)
{
	char *closing = *value == '"' || *value == '\'' ? strchr(value + 1, *value) : NULL;

	if (closing && is_comment(closing + 1) && setting->kind != SETTING_PATHS &&
	    (setting->kind != SETTING_VERBATIM || !strchr(closing, ';'))) {
		*closing = '\0';
		return value + 1;
	}
	if (setting->kind == SETTING_VERBATIM || closing)
		return value;

	char *end = value;

	while (*end && !(is_comment(end) && (end == value || g_ascii_isspace(*end))))
		end++;
	*end = '\0';
	return value;
}

static void read_entry(struct config *config, char *text, char *separator)
{
	*separator = '\0';

	const struct setting *setting = find_setting(config, text);
	const char *value = bare_value(setting, g_strstrip(separator + 1));
	size_t earlier = GPOINTER_TO_SIZE(g_hash_table_lookup(config->lines, setting));

	if (earlier)
		refuse(config, "'%s' was already set on line %zu", text, earlier);
	g_hash_table_insert(config->lines, (void *)setting, GSIZE_TO_POINTER(config->line));
	if (g_str_has_suffix(value, "\\"))
		refuse(config, "the value of '%s' ends in a backslash; write it on one line", text);
	if (g_str_has_prefix(value, "\u201c") || g_str_has_prefix(value, "\u2018"))
		refuse(config, "the value of '%s' has typographic quotes; use plain ones", text);

	g_autofree char *expected = *value ? setting_assign(setting, value, config->folder) : NULL;

	if (expected)
		refuse(config, "'%s' must be %s, not '%s'", text, expected, value);
}

static void read_line(struct config *config, struct text_line *line)
{
	config->line = line->number;
	if (line->too_long || line->number > MOST_LINES || memchr(line->text, '\0', line->length))
		refuse(config, "expected text, in at most %d lines of %d bytes", MOST_LINES,
		       LINE_LIMIT_BYTES);
	line->text[line->length] = '\0';

	char *text = g_strstrip(line->text), *separator = strpbrk(text, "=:");
	bool is_title = !config->section && !strchr(text, '=');

	if (*text == '[')
		read_section(config, text);
	else if (is_comment(text) || is_title)
		return;
	else if (separator)
		read_entry(config, text, separator);
	else
		refuse(config, "expected KEY = VALUE, not '%s'", text);
}

void config_read(const char *path)
{
	g_autoptr(GError) error = NULL;
	struct text_file *file = text_file_open(path, &error);
	struct config config = {
		.path = path, .folder = g_path_get_dirname(path), .lines = g_hash_table_new(NULL, NULL)};

	for (struct text_line line; file && text_file_read_line(file, &line, &error);)
		read_line(&config, &line);
	if (error)
		die("%s", error->message);
	text_file_close(file);
	g_hash_table_unref(config.lines);
	g_free(config.folder);
	g_free(config.section);
}
