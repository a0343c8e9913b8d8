/*
 * A JSON library would refuse much of what nginx writes from a template: \xHH, bytes that are not UTF-8, and
 * a bare - or nothing where a number belongs. So this only pairs each key with the value after it, in one
 * pass and without allocating. An array gives its first element.
 */
#include "replay/log_json.h"

#include <glib.h>

/* Caddy's request.headers is the third level, and a collector may add its own. */
enum { DEPTH_LIMIT = 6 };

struct scan {
	struct log_entry *entry;
	const char *end;
	struct log_span key;                 /* the one that awaits its value, if any */
	struct log_span scopes[DEPTH_LIMIT]; /* the key of each open object */
	size_t depth;                        /* how many objects are open */
	size_t ignored;                      /* and how many more, inside one that is of no use */
};

static struct log_name find_key(const struct scan *scan)
{
	struct log_name name = {LOG_FIELD_OTHER, 0};

	if (!scan->key.text || scan->ignored > 0)
		return name;
	if (scan->depth > 1)
		name = log_name_find(scan->scopes[scan->depth - 1], scan->key);
	return name.field != LOG_FIELD_OTHER ? name : log_name_find((struct log_span){0}, scan->key);
}

static void take_value(struct scan *scan, const char *start, const char *stop)
{
	log_entry_offer(scan->entry, find_key(scan), (struct log_span){start, stop - start});
	scan->key = (struct log_span){0};
}

static void open_object(struct scan *scan)
{
	struct log_name name = find_key(scan);

	/* Where all of a request's headers are listed, one that is missing was not sent. */
	if (name.field == LOG_FIELD_ENCODINGS)
		log_entry_offer(scan->entry, name, log_span_of(""));
	if (scan->ignored > 0 || name.field == LOG_FIELD_FOREIGN || scan->depth == DEPTH_LIMIT)
		scan->ignored++;
	else
		scan->scopes[scan->depth++] = scan->key;
	scan->key = (struct log_span){0};
}

/* These two return where the token ends. */
static const char *scan_string(struct scan *scan, const char *start)
{
	const char *quote = log_find_quote(start, scan->end);

	if (quote == scan->end)
		return quote;

	const char *next = quote + 1;

	while (next < scan->end && *next == ' ')
		next++;
	if (next < scan->end && *next == ':') {
		scan->key = (struct log_span){start, quote - start};
		return next + 1;
	}
	take_value(scan, start, quote);
	return next;
}

static const char *scan_bare_value(struct scan *scan, const char *start)
{
	const char *stop = start + 1;

	while (stop < scan->end && *stop != ',' && *stop != '}' && *stop != ']' && *stop != ' ')
		stop++;
	if (stop < scan->end && !log_span_has_prefix((struct log_span){start, stop - start}, "null"))
		take_value(scan, start, stop);
	return stop;
}

bool log_json_scan(struct log_span text, struct log_entry *entry)
{
	struct scan scan = {.entry = entry, .end = text.text + text.length};

	*entry = (struct log_entry){0};
	for (const char *c = text.text; c < scan.end;) {
		switch (*c++) {
		case '"':
			c = scan_string(&scan, c);
			break;
		case '{':
			open_object(&scan);
			break;
		case '}':
			if (scan.ignored > 0)
				scan.ignored--;
			else if (--scan.depth == 0)
				return true;
			break;
		case ',':
		case ']':
			scan.key = (struct log_span){0};
			break;
		case '[':
		case ' ':
		case '\t':
			break;
		default:
			c = scan_bare_value(&scan, c - 1);
		}
	}
	return false;
}
