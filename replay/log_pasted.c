/* Takes the configuration's own syntax off a format. */
#include "replay/log_pasted.h"

#include "common/diag.h"

#include <string.h>

/* All that may come before the first quote, and after the last. */
#define HEAD "^\\s*(LogFormat\\s|log_format\\s)?\\s*(?:[\\w.-]+\\s+)?(?:escape=(\\w+)\\s+)?"
#define TAIL "^[\\w.-]*\\s*;?\\s*(#.*)?\\s*$"

/* Copies text as far as `closing`, which may be NUL, and returns where that is. */
static const char *append_unescaped(GString *format, const char *cursor, char closing)
{
	for (; *cursor && *cursor != closing; cursor++) {
		if (*cursor != '\\' || !cursor[1] || !strchr("\"'\\tn\r\n", cursor[1])) {
			g_string_append_c(format, *cursor);
			continue;
		}
		cursor++;
		if (*cursor == '\r' && cursor[1] == '\n')
			cursor++;
		if (*cursor != '\n' && *cursor != 'n')
			g_string_append_c(format, *cursor == 't' ? '\t' : *cursor);
	}
	return cursor;
}

static const char *skip_gap(const char *cursor)
{
	for (;;) {
		cursor += strspn(cursor, " \t\r\n\\");
		if (*cursor != '#')
			return cursor;
		cursor = strchrnul(cursor, '\n');
	}
}

/* Joins the quoted pieces, of which Apache has only one. NULL unless they are all there is to the text. */
static char *join_pieces(const char *cursor)
{
	g_autoptr(GString) format = g_string_new("");
	unsigned pieces = 0, most_pieces = log_format_is_nginx(cursor) ? G_MAXUINT : 1;

	for (cursor = skip_gap(cursor); *cursor == '"' || *cursor == '\''; cursor = skip_gap(cursor + 1)) {
		cursor = append_unescaped(format, cursor + 1, *cursor);
		if (!*cursor || ++pieces > most_pieces)
			return NULL;
	}
	if (pieces == 0 || !g_regex_match_simple(TAIL, cursor, G_REGEX_RAW, 0))
		return NULL;
	return g_string_free(g_steal_pointer(&format), FALSE);
}

static struct log_format *compile_bare(const char *text, GError **error)
{
	g_autoptr(GString) format = g_string_new("");

	append_unescaped(format, text, '\0');
	return log_format_new(g_strstrip(format->str), LOG_DIALECT_BACKSLASH, error);
}

struct log_format *log_pasted_compile(const char *text, GError **error)
{
	g_autoptr(GRegex) head = g_regex_new(HEAD, G_REGEX_RAW | G_REGEX_CASELESS, 0, NULL);
	g_autoptr(GMatchInfo) match = NULL;
	int head_bytes = 0;

	if (!g_regex_match(head, text, 0, &match) || !g_match_info_fetch_pos(match, 0, NULL, &head_bytes))
		return compile_bare(text, error);

	g_autofree char *word = g_match_info_fetch(match, 1);
	g_autofree char *escape = g_match_info_fetch(match, 2);
	g_autofree char *joined = join_pieces(text + head_bytes);
	enum log_dialect dialect = g_strcmp0(escape, "none") == 0 ? LOG_DIALECT_RAW : LOG_DIALECT_BACKSLASH;
	bool is_directive = word && *word;

	if (!joined && is_directive) {
		g_set_error(error, SLICER_ERROR, 0,
			    "cannot use the log format '%s': its quotes are missing or do not pair up", text);
		return NULL;
	}
	if (!joined)
		return compile_bare(text, error);
	if (is_directive)
		return log_format_new(g_strchomp(joined), dialect, error);
	/* In `"$host" "$request"` the quotes are the log's own, which shows when the rest makes no sense. */
	return log_format_new(g_strchomp(joined), dialect, NULL) ?: compile_bare(text, error);
}
