/* Runs a format's steps over a line. It never backtracks, so its cost is linear whatever the line holds. */
#include "replay/log_steps.h"

#include <string.h>

/* A line that ends partway through the literal agrees with it. */
static bool agrees(const GString *literal, const char *at, const char *end)
{
	for (size_t i = 0; i < literal->len && at + i < end; i++)
		if (at[i] != literal->str[i])
			return false;
	return true;
}

/* These two return where the field ends: `end` if the line does first, NULL if it has another shape. */
static const char *find_closing_quote(const struct log_step *step, const char *start, const char *end)
{
	const char *quote = log_find_quote(start, end);

	/* Some servers leave a quote in the value unescaped. */
	while (quote < end && !agrees(step->ending, quote, end)) {
		if (quote + 1 == end || quote[1] == ' ')
			return quote;
		quote = log_find_quote(quote + 1, end);
	}
	return quote;
}

static const char *find_ending(const struct log_step *step, const char *start, const char *end)
{
	char first = step->ending->str[0];
	bool is_time = step->name.field == LOG_FIELD_TIME;
	unsigned spaces = 0;

	if (step->quoted && first == '"')
		return find_closing_quote(step, start, end);
	for (const char *c = start; c < end; c++) {
		if (*c == ' ' && c > start && c[-1] == ',')
			continue;
		if (*c == ' ' && step->spaces != LOG_ANY_SPACES && spaces++ < step->spaces)
			continue;
		if (*c == first && first && agrees(step->ending, c, end))
			return c;
		if (spaces > step->spaces || (is_time && *c == ']'))
			return first ? NULL : c;
	}
	/* Editors leave spaces at the end of a line. */
	while (!first && end > start && (end[-1] == ' ' || end[-1] == '\t'))
		end--;
	return end;
}

static bool holds_only(struct log_span value, GAsciiType types, char other)
{
	for (size_t i = 0; i < value.length; i++)
		if (!(g_ascii_table[(guchar)value.text[i]] & types) && value.text[i] != other)
			return false;
	return true;
}

/* Formats are tried at every word of a line's prefix, and this is what keeps them from matching there. */
static bool is_plausible(const struct log_step *step, struct log_span value)
{
	if (!log_span_has_value(value))
		return step->quoted || step->name.field != LOG_FIELD_METHOD;

	char first = value.text[0];

	switch (step->name.field) {
	case LOG_FIELD_REQUEST:
		return step->quoted || (g_ascii_isupper(first) && log_span_contains(value, " /")) ||
		       log_span_contains(value, " HTTP/");
	case LOG_FIELD_METHOD:
		return holds_only(value, G_ASCII_UPPER, '-');
	case LOG_FIELD_TARGET:
	case LOG_FIELD_PATH:
		return first == '/' || first == '*' || log_span_has_prefix(value, "http");
	case LOG_FIELD_STATUS:
		return value.length <= 3 && holds_only(value, G_ASCII_DIGIT, '-');
	case LOG_FIELD_SIZE:
		return holds_only(value, G_ASCII_DIGIT, '+');
	case LOG_FIELD_DATE:
	case LOG_FIELD_TIME:
		return step->spaces > 0 || g_ascii_isdigit(first);
	default:
		return true;
	}
}

static void take_value(const struct log_step *step, struct log_span value, struct log_entry *entry)
{
	if (step->dash_for_query && value.length > 0 && value.text[value.length - 1] == '-' &&
	    !log_span_contains(value, "?"))
		value.length--;
	if (step->name.field != LOG_FIELD_OTHER)
		log_entry_offer(entry, step->name, value);
}

enum log_match log_format_match(const struct log_format *format, struct log_span line,
				struct log_entry *entry)
{
	const struct log_step *steps = (struct log_step *)(void *)format->steps->data;
	const struct log_step *request_end = steps + format->request_steps - 1;
	const char *end = line.text + line.length;

	if (line.length < format->prefix->len || !agrees(format->prefix, line.text, end))
		return LOG_MATCH_NONE;

	const char *start = line.text + format->prefix->len;

	*entry = (struct log_entry){.dialect = format->dialect};
	for (const struct log_step *step = steps; step < steps + format->steps->len; step++) {
		const char *stop = find_ending(step, start, end);

		/* Without quotes, only the next field shows that the request ended where it seemed to. */
		if (!stop || !is_plausible(step, (struct log_span){start, stop - start}))
			return step > request_end + !request_end->quoted ? LOG_MATCH_FOUND : LOG_MATCH_NONE;
		if (stop == end && step->ending->len > 0 && step == request_end)
			return LOG_MATCH_CUT;
		if (stop < end || !step->quoted)
			take_value(step, (struct log_span){start, stop - start}, entry);
		if ((size_t)(end - stop) < step->ending->len || !agrees(step->ending, stop, end))
			return step >= request_end ? LOG_MATCH_FOUND : LOG_MATCH_NONE;
		start = step->shares_ending ? stop : stop + step->ending->len;
	}
	return LOG_MATCH_FOUND;
}
