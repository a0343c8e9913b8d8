/* Each decoder is given text that begins with its escape byte, and returns how many bytes it used, or 0. */
#include "replay/log_escape.h"

#include <string.h>

struct escape {
	char byte;
	size_t (*decode)(struct log_span text, GString *out);
};

/* Returns -1 unless the text has that many hexadecimal digits at the offset. */
static int read_hex(struct log_span text, size_t offset, size_t digits)
{
	int value = 0;

	for (size_t i = offset; i < offset + digits; i++) {
		if (i >= text.length || !g_ascii_isxdigit(text.text[i]))
			return -1;
		value = value * 16 + g_ascii_xdigit_value(text.text[i]);
	}
	return value;
}

static size_t decode_hex_at(struct log_span text, size_t offset, GString *out)
{
	int byte = read_hex(text, offset, 2);

	if (byte < 0)
		return 0;
	g_string_append_c(out, byte);
	return offset + 2;
}

static size_t decode_hex(struct log_span text, GString *out)
{
	return decode_hex_at(text, 1, out);
}

/* \uHHHH, or two of them that are a surrogate pair. */
static size_t decode_unicode(struct log_span text, GString *out)
{
	enum { ESCAPE_BYTES = 6, HIGH = 0xD800, LOW = 0xDC00, HALF_BITS = 10, FIRST_PAIR = 0x10000 };
	int first = read_hex(text, 2, 4), second = read_hex(text, ESCAPE_BYTES + 2, 4);

	if (first < 0)
		return 0;
	if (second >= 0 && first >> HALF_BITS == HIGH >> HALF_BITS &&
	    second >> HALF_BITS == LOW >> HALF_BITS && memcmp(text.text + ESCAPE_BYTES, "\\u", 2) == 0) {
		g_string_append_unichar(out, FIRST_PAIR + ((first - HIGH) << HALF_BITS) + second - LOW);
		return 2 * ESCAPE_BYTES;
	}
	g_string_append_unichar(out, first);
	return ESCAPE_BYTES;
}

static size_t decode_backslash(struct log_span text, GString *out)
{
	static const char letters[] = "\"\\/bfnrtv", bytes[] = "\"\\/\b\f\n\r\t\v";

	if (text.length < 2)
		return 0;
	if (text.text[1] == 'x')
		return decode_hex_at(text, 2, out);
	if (text.text[1] == 'u')
		return decode_unicode(text, out);

	const char *letter = memchr(letters, text.text[1], sizeof letters - 1);

	if (!letter)
		return 0;
	g_string_append_c(out, bytes[letter - letters]);
	return 2;
}

static size_t decode_plus(struct log_span text, GString *out)
{
	g_string_append_c(out, ' ');
	return 1;
}

/* CloudFront logs a URL's own %20 as %2520. */
static size_t decode_second_percent(struct log_span text, GString *out)
{
	return log_span_has_prefix(text, "%25") && read_hex(text, 3, 2) >= 0 ? decode_hex(text, out) : 0;
}

/* Its older logs encode the agent twice. */
static size_t decode_percent_fully(struct log_span text, GString *out)
{
	size_t used = log_span_has_prefix(text, "%25") ? decode_hex_at(text, 3, out) : 0;

	return used ?: decode_hex(text, out);
}

static struct escape choose_escape(enum log_dialect dialect, enum log_field field)
{
	bool is_words = field == LOG_FIELD_AGENT || field == LOG_FIELD_ENCODINGS;

	switch (dialect) {
	case LOG_DIALECT_BACKSLASH:
	case LOG_DIALECT_AWS:
		return (struct escape){'\\', decode_backslash};
	case LOG_DIALECT_HAPROXY:
		return (struct escape){'#', decode_hex};
	case LOG_DIALECT_W3C:
		return (struct escape){'+', is_words ? decode_plus : NULL};
	case LOG_DIALECT_CLOUDFRONT:
		return (struct escape){'%', is_words ? decode_percent_fully : decode_second_percent};
	case LOG_DIALECT_RAW:
		break;
	}
	return (struct escape){0};
}

void log_escape_decode(const struct log_entry *entry, enum log_field field, GString *out)
{
	struct escape escape = choose_escape(entry->dialect, field);
	const char *start = entry->fields[field].text;

	if (!start)
		return;

	const char *end = start + entry->fields[field].length;

	for (const char *mark; escape.decode && (mark = memchr(start, escape.byte, end - start));) {
		g_string_append_len(out, start, mark - start);

		size_t used = escape.decode((struct log_span){mark, end - mark}, out);

		if (used == 0)
			g_string_append_c(out, *mark);
		start = mark + MAX(used, 1);
	}
	g_string_append_len(out, start, end - start);
}
