/* Compiles a format's description to the steps of log_steps.h. */
#include "replay/log_steps.h"

#include "common/diag.h"
#include "common/each.h"

#include <string.h>

#define VARIABLE_BYTES G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_"

/* One directive or variable. */
struct placeholder {
	struct log_name name;
	unsigned spaces;
	bool bracketed;     /* the server writes [ and ] around it */
	bool is_query_mark; /* $is_args */
};

void log_format_free(struct log_format *format)
{
	FOR_EACH (struct log_step, step, format->steps)
		g_string_free(step->ending, TRUE);
	g_array_unref(format->steps);
	g_string_free(format->prefix, TRUE);
	g_free(format);
}

static bool begins_variable(const char *text)
{
	return text[0] == '$' && (g_ascii_isalpha(text[1]) || text[1] == '_' || text[1] == '{');
}

bool log_format_is_nginx(const char *text)
{
	while (*text && !begins_variable(text))
		text++;
	return *text != '\0';
}

static struct log_name find_name(const char *scope, const char *name)
{
	return log_name_find(log_span_of(scope), log_span_of(name));
}

static unsigned count_byte(const char *text, char byte)
{
	unsigned count = 0;

	for (; *text; text++)
		count += *text == byte;
	return count;
}

/* %{FORMAT}t, where the format is strftime's or a unit. Several of them may make up one time. */
static struct placeholder describe_time(const char *format)
{
	struct placeholder time = {.spaces = count_byte(format, ' ')};

	if (g_regex_match_simple("%[THXs]|sec$", format, 0, 0))
		time.name.field = LOG_FIELD_TIME;
	else if (g_regex_match_simple("%[Fd]", format, 0, 0))
		time.name.field = LOG_FIELD_DATE;
	return time;
}

static struct placeholder describe_directive(char letter, const char *argument)
{
	if (letter == 't' && *argument)
		return describe_time(argument);
	if (letter == 'i')
		return (struct placeholder){.name = find_name("http", argument)};
	return (struct placeholder){.name = find_name("", (char[]){'%', letter, '\0'}),
				    .bracketed = letter == 't'};
}

/* These two read what follows the '%' or '$', and return where it ends: NULL if it is malformed. */
static const char *read_directive(const char *cursor, struct placeholder *placeholder)
{
	static const char modifiers[] = "<>!," G_CSET_DIGITS;
	g_autofree char *argument = NULL;

	cursor += strspn(cursor, modifiers);
	if (*cursor == '{') {
		const char *brace = strchr(cursor, '}');

		if (!brace)
			return NULL;
		argument = g_strndup(cursor + 1, brace - cursor - 1);
		cursor = brace + 1 + strspn(brace + 1, modifiers);
	}
	/* A few directives have a caret and two letters, as %{Name}^ti. */
	if (cursor[0] == '^' && g_ascii_isalpha(cursor[1]) && g_ascii_isalpha(cursor[2]))
		return cursor + 3;
	if (!g_ascii_isalpha(*cursor))
		return NULL;
	*placeholder = describe_directive(*cursor, argument ?: "");
	return cursor + 1;
}

static const char *read_variable(const char *cursor, struct placeholder *placeholder)
{
	bool braced = *cursor == '{';
	const char *start = cursor + braced;
	size_t length = braced ? strcspn(start, "}") : strspn(start, VARIABLE_BYTES);
	g_autofree char *name = g_strndup(start, length);

	if (braced && start[length] != '}')
		return NULL;
	placeholder->name = find_name("", name);
	placeholder->spaces = g_str_equal(name, "time_local");
	placeholder->is_query_mark = g_str_equal(name, "is_args");
	return start + length + braced;
}

static bool is_path(enum log_field field)
{
	return field == LOG_FIELD_TARGET || field == LOG_FIELD_PATH;
}

static bool is_part_of_request(enum log_field field)
{
	return is_path(field) || field == LOG_FIELD_REQUEST || field == LOG_FIELD_METHOD ||
	       field == LOG_FIELD_QUERY;
}

static struct log_step *last_step(const struct log_format *format)
{
	return format->steps->len ? &g_array_index(format->steps, struct log_step, format->steps->len - 1)
				  : NULL;
}

static GString *last_literal(const struct log_format *format)
{
	return format->steps->len ? last_step(format)->ending : format->prefix;
}

static void add_step(struct log_format *format, const struct placeholder *placeholder)
{
	const struct log_step *previous = last_step(format);
	struct log_step step = {
		.name = placeholder->name,
		.spaces = placeholder->name.field == LOG_FIELD_REQUEST ? 2 : placeholder->spaces,
		.quoted = (previous && previous->quoted) != count_byte(last_literal(format)->str, '"') % 2,
		.ending = g_string_new(placeholder->bracketed ? "]" : ""),
	};

	g_array_append_val(format->steps, step);
}

/* Adds a field that follows another with no text between. False if the request would be lost. */
static bool join_step(struct log_format *format, const struct placeholder *next, bool is_nginx)
{
	struct log_step *step = last_step(format);
	enum log_field field = next->name.field;

	if (is_path(step->name.field) && (field == LOG_FIELD_QUERY || next->is_query_mark)) {
		step->dash_for_query = is_nginx && field == LOG_FIELD_QUERY;
	} else if (is_part_of_request(step->name.field)) {
		return false;
	} else if (is_path(field)) {
		g_string_append_c(step->ending, '/');
		step->shares_ending = true;
		add_step(format, next);
	} else {
		step->name.field = field == LOG_FIELD_QUERY ? field : LOG_FIELD_OTHER;
		step->spaces += next->spaces;
		return field != LOG_FIELD_REQUEST && field != LOG_FIELD_METHOD;
	}
	return true;
}

/* These two return what is wrong with the description, or NULL. */
static const char *read_steps(struct log_format *format, const char *cursor)
{
	bool is_nginx = log_format_is_nginx(cursor);

	while (*cursor) {
		struct placeholder placeholder = {0};

		if (is_nginx ? !begins_variable(cursor) : *cursor != '%' || *++cursor == '%') {
			g_string_append_c(last_literal(format), *cursor++);
			continue;
		}
		cursor = is_nginx ? read_variable(cursor + 1, &placeholder)
				  : read_directive(cursor, &placeholder);
		if (!cursor)
			return is_nginx ? "a '${' is not closed" : "a '%' begins no directive";
		if (placeholder.bracketed)
			g_string_append_c(last_literal(format), '[');
		if (!last_step(format) || last_literal(format)->len > 0)
			add_step(format, &placeholder);
		else if (!join_step(format, &placeholder, is_nginx))
			return "nothing separates the request from the field beside it";
	}
	return NULL;
}

static const char *locate_request(struct log_format *format)
{
	size_t reach[LOG_FIELD_COUNT] = {0}; /* how many steps it takes to have each field */

	for (size_t i = format->steps->len; i > 0; i--)
		reach[g_array_index(format->steps, struct log_step, i - 1).name.field] = i;

	size_t target = reach[LOG_FIELD_TARGET] ?: MAX(reach[LOG_FIELD_PATH], reach[LOG_FIELD_QUERY]);

	format->request_steps = reach[LOG_FIELD_REQUEST] ?: MAX(reach[LOG_FIELD_METHOD], target);
	if (reach[LOG_FIELD_REQUEST])
		return NULL;
	if (!reach[LOG_FIELD_TARGET] && !reach[LOG_FIELD_PATH])
		return "it has no request line (%r or $request) and no path (%U or $request_uri)";
	return reach[LOG_FIELD_METHOD] ? NULL : "it has a path but no method (%m or $request_method)";
}

/* A value may hold spaces unless it is a word by nature, or a space is what ends it. */
static void allow_spaces(struct log_step *step, const struct log_step *next)
{
	enum log_field field = step->name.field;
	bool is_word = field == LOG_FIELD_CLIENT || field == LOG_FIELD_HOST || field == LOG_FIELD_STATUS ||
		       field == LOG_FIELD_SIZE;

	/* A decoded path may hold spaces too, and in "%m %U %H" the version shows where it ends. */
	if (field == LOG_FIELD_PATH && step->quoted && next && next->name.field == LOG_FIELD_VERSION &&
	    g_str_equal(step->ending->str, " "))
		g_string_append(step->ending, "HTTP/");
	else if (field != LOG_FIELD_AGENT && (is_word || step->ending->str[0] == ' '))
		return;
	step->spaces = LOG_ANY_SPACES;
}

struct log_format *log_format_new(const char *description, enum log_dialect dialect, GError **error)
{
	g_autoptr(LogFormat) format = g_new0(struct log_format, 1);

	format->prefix = g_string_new("");
	format->steps = g_array_new(FALSE, FALSE, sizeof(struct log_step));
	format->dialect = dialect;

	const char *problem = read_steps(format, description) ?: locate_request(format);

	if (problem) {
		g_set_error(error, SLICER_ERROR, 0, "cannot use the log format '%s': %s", description,
			    problem);
		return NULL;
	}
	FOR_EACH (struct log_step, step, format->steps)
		allow_spaces(step, step == last_step(format) ? NULL : step + 1);
	return g_steal_pointer(&format);
}
