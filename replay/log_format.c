/*
 * A format compiles to a prefix and a list of steps, each a field and the literal text that ends it:
 *
 *	%h %t "%r"	gives	(client, ` [`) (time, `] "`) (request, `"`)
 *
 * Matching never backtracks, so its cost is linear in the length of the line, whatever the line holds.
 */
#include "replay/log_format.h"

#include "common/diag.h"
#include "common/each.h"

#include <stdbool.h>
#include <string.h>

/* What a field may hold. */
enum shape {
	SHAPE_WORD,   /* no space */
	SHAPE_LIST,   /* words joined by ", ", as proxies list a client's addresses */
	SHAPE_PHRASE, /* anything but a bracket, which would be the start of the time */
	SHAPE_QUOTED, /* anything; a backslash hides the next byte */
};

struct directive {
	const char *name;
	enum log_field field;
	enum shape shape;              /* when it stands outside quotes */
	const char *opening, *closing; /* text that the server writes around the value */
};

static const struct directive directives[] = {
	{"h", LOG_FIELD_OTHER, SHAPE_LIST, "", ""},
	{"u", LOG_FIELD_OTHER, SHAPE_PHRASE, "", ""},
	{"t", LOG_FIELD_OTHER, SHAPE_PHRASE, "[", "]"},
	{"r", LOG_FIELD_REQUEST, SHAPE_PHRASE, "", ""},
	{"s", LOG_FIELD_STATUS, SHAPE_WORD, "", ""},
	{"b", LOG_FIELD_SIZE, SHAPE_WORD, "", ""},
	{"{referer}i", LOG_FIELD_REFERRER, SHAPE_WORD, "", ""},
	{"{user-agent}i", LOG_FIELD_AGENT, SHAPE_PHRASE, "", ""},
};
static const struct directive other_directive = {"", LOG_FIELD_OTHER, SHAPE_WORD, "", ""};

struct step {
	enum log_field field;
	enum shape shape;
	GString *ending; /* empty only in the last step */
};

struct log_format {
	GString *prefix;
	GArray *steps; /* struct step */
};

void log_format_free(struct log_format *format)
{
	FOR_EACH (struct step, step, format->steps)
		g_string_free(step->ending, TRUE);
	g_array_unref(format->steps);
	g_string_free(format->prefix, TRUE);
	g_free(format);
}

/* Reads what follows a '%' and moves the cursor past it. NULL if it is no directive. */
static const struct directive *read_directive(const char **cursor)
{
	const char *name = *cursor + strspn(*cursor, "<>");
	const char *letter = name;

	if (*name == '{') {
		letter = strchrnul(name, '}');
		letter += *letter != '\0';
	}
	if (!g_ascii_isalpha(*letter))
		return NULL;
	*cursor = letter + 1;

	/* Case matters in the letter, but not in a header's name. */
	g_autofree char *key = g_ascii_strdown(name, *cursor - name);

	key[letter - name] = *letter;
	for (size_t i = 0; i < G_N_ELEMENTS(directives); i++)
		if (g_str_equal(key, directives[i].name))
			return &directives[i];
	return &other_directive;
}

/* Returns what is wrong with the description, or NULL. */
static const char *compile(struct log_format *format, const char *cursor)
{
	GString *literal = format->prefix;
	bool has_request = false;

	while (*cursor) {
		if (*cursor != '%' || *++cursor == '%') {
			g_string_append_c(literal, *cursor++);
			continue;
		}

		const struct directive *directive = read_directive(&cursor);

		if (!directive)
			return "a '%' begins no directive";
		g_string_append(literal, directive->opening);
		if (literal->len == 0 && literal != format->prefix)
			return "nothing separates two of its fields";

		struct step step = {
			.field = directive->field,
			.shape = g_str_has_suffix(literal->str, "\"") ? SHAPE_QUOTED : directive->shape,
			.ending = g_string_new(directive->closing),
		};

		g_array_append_val(format->steps, step);
		literal = step.ending;
		has_request |= step.field == LOG_FIELD_REQUEST;
	}
	return has_request ? NULL : "it has no request line (%r)";
}

struct log_format *log_format_new(const char *description, GError **error)
{
	g_autoptr(LogFormat) format = g_new(struct log_format, 1);

	format->prefix = g_string_new("");
	format->steps = g_array_new(FALSE, FALSE, sizeof(struct step));

	const char *problem = compile(format, description);

	if (problem) {
		g_set_error(error, SLICER_ERROR, 0, "cannot use the log format '%s': %s", description,
			    problem);
		return NULL;
	}
	return g_steal_pointer(&format);
}

/* A line that ends partway through the literal agrees with it. */
static bool agrees(const GString *literal, const char *at, const char *end)
{
	return memcmp(at, literal->str, MIN(literal->len, (size_t)(end - at))) == 0;
}

/* Returns where the step's field ends: `end` if the line does first, NULL if the text has another shape. */
static char *find_ending(const struct step *step, char *start, char *end)
{
	const GString *ending = step->ending;
	char first = ending->str[0];
	enum shape shape = step->shape;

	for (char *c = start; c < end; c++) {
		if (shape == SHAPE_LIST && *c == ' ' && c > start && c[-1] == ',')
			continue;
		if (*c == first && agrees(ending, c, end))
			return c;
		if (shape == SHAPE_QUOTED)
			c += *c == '\\' && c + 1 < end;
		else if (*c == (shape == SHAPE_PHRASE ? '[' : ' '))
			return NULL;
	}
	return end;
}

enum log_match log_format_match(const struct log_format *format, struct log_span line,
				struct log_span fields[LOG_FIELD_COUNT])
{
	char *end = line.text + line.length;

	memset(fields, 0, LOG_FIELD_COUNT * sizeof *fields);
	if (line.length < format->prefix->len || !agrees(format->prefix, line.text, end))
		return LOG_MATCH_NONE;

	char *start = line.text + format->prefix->len;

	FOR_EACH (struct step, step, format->steps) {
		char *stop = find_ending(step, start, end);
		bool unclosed = stop == end && step->shape == SHAPE_QUOTED;

		if (unclosed && step->field == LOG_FIELD_REQUEST)
			return LOG_MATCH_CUT;
		if (!stop || unclosed)
			break;
		fields[step->field] = (struct log_span){start, stop - start};
		if (stop == end || (size_t)(end - stop) < step->ending->len)
			break;
		start = stop + step->ending->len;
	}
	return fields[LOG_FIELD_REQUEST].text ? LOG_MATCH_FOUND : LOG_MATCH_NONE;
}

/* Decodes the byte or escape at `in` and returns its length. An unknown escape stands for itself. */
static size_t decode(const char *in, size_t available, char *out)
{
	static const char letters[] = "\"\\bnrtv", bytes[] = "\"\\\b\n\r\t\v";
	const char *letter = NULL;

	if (*in == '\\' && available >= 4 && in[1] == 'x' && g_ascii_isxdigit(in[2]) &&
	    g_ascii_isxdigit(in[3])) {
		*out = (char)(g_ascii_xdigit_value(in[2]) * 16 + g_ascii_xdigit_value(in[3]));
		return 4;
	}
	if (*in == '\\' && available >= 2 && in[1] != '\0')
		letter = strchr(letters, in[1]);
	*out = letter ? bytes[letter - letters] : *in;
	return letter ? 2 : 1;
}

void log_span_unescape(struct log_span *span)
{
	if (!span->text)
		return;

	char *end = span->text + span->length;
	char *out = memchr(span->text, '\\', span->length) ?: end;

	for (const char *in = out; in < end; out++)
		in += decode(in, end - in, out);
	*out = '\0';
	span->length = out - span->text;
}
