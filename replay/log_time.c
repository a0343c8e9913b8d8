/* strptime() follows the locale and GDateTime allocates, and this runs for every line. */
#include "replay/log_time.h"

#include <glib.h>
#include <string.h>

enum { MONTH_LETTERS = 3, EPOCH_DIGITS = 10, S_PER_MINUTE = 60, S_PER_HOUR = 3600, S_PER_DAY = 86400 };

/* Once a read fails, `failed` stays set, so that a whole form can be read before one check. */
struct scanner {
	const char *at, *end;
	bool failed;
};

static bool accept_one_of(struct scanner *scanner, const char *choices)
{
	for (; scanner->at < scanner->end && *choices; choices++) {
		if (*scanner->at == *choices) {
			scanner->at++;
			return true;
		}
	}
	return false;
}

static void expect_one_of(struct scanner *scanner, const char *choices)
{
	scanner->failed |= !accept_one_of(scanner, choices);
}

static size_t count_digits(const struct scanner *scanner)
{
	const char *c = scanner->at;

	while (c < scanner->end && g_ascii_isdigit(*c))
		c++;
	return c - scanner->at;
}

static int64_t read_digits(struct scanner *scanner, size_t digits, int64_t most)
{
	int64_t number = 0;

	for (; digits > 0 && scanner->at < scanner->end && g_ascii_isdigit(*scanner->at); digits--)
		number = number * 10 + (*scanner->at++ - '0');
	scanner->failed |= digits > 0 || number > most;
	return number;
}

static GDateMonth read_month_name(struct scanner *scanner)
{
	static const char names[] = "JanFebMarAprMayJunJulAugSepOctNovDec";

	for (size_t i = 0; names[i] && scanner->end - scanner->at >= MONTH_LETTERS; i += MONTH_LETTERS) {
		if (memcmp(scanner->at, names + i, MONTH_LETTERS) == 0) {
			scanner->at += MONTH_LETTERS;
			return G_DATE_JANUARY + i / MONTH_LETTERS;
		}
	}
	return G_DATE_BAD_MONTH;
}

/* Returns days since 1970. */
static int64_t read_date(struct scanner *scanner)
{
	enum { JULIAN_DAY_OF_1970 = 719163 };
	bool year_first = count_digits(scanner) == 4;
	int64_t first = read_digits(scanner, year_first ? 4 : 2, 9999);

	expect_one_of(scanner, "/-");

	GDateMonth month = year_first ? read_digits(scanner, 2, 12) : read_month_name(scanner);

	expect_one_of(scanner, "/-");

	int64_t last = read_digits(scanner, year_first ? 2 : 4, 9999);
	GDateDay day = year_first ? last : first;
	GDateYear year = year_first ? first : last;
	GDate date = {0};

	scanner->failed |= !g_date_valid_dmy(day, month, year);
	if (scanner->failed)
		return 0;
	g_date_set_dmy(&date, day, month, year);
	return (int64_t)g_date_get_julian(&date) - JULIAN_DAY_OF_1970;
}

static int64_t read_clock_s(struct scanner *scanner)
{
	int64_t clock_s = read_digits(scanner, 2, 23) * S_PER_HOUR;

	expect_one_of(scanner, ":");
	clock_s += read_digits(scanner, 2, 59) * S_PER_MINUTE;
	expect_one_of(scanner, ":");
	clock_s += read_digits(scanner, 2, 60);
	if (accept_one_of(scanner, ".,"))
		scanner->at += count_digits(scanner);
	return clock_s;
}

/* Returns 0 unless an offset from UTC follows. */
static int64_t read_zone_s(struct scanner scanner)
{
	accept_one_of(&scanner, " ");

	bool west = accept_one_of(&scanner, "-");

	if (!west)
		expect_one_of(&scanner, "+");

	int64_t zone_s = read_digits(&scanner, 2, 23) * S_PER_HOUR;

	accept_one_of(&scanner, ":");
	if (count_digits(&scanner) > 0)
		zone_s += read_digits(&scanner, 2, 59) * S_PER_MINUTE;
	if (scanner.failed)
		return 0;
	return west ? -zone_s : zone_s;
}

int64_t log_time_parse(struct log_span text)
{
	if (!text.text)
		return 0;

	struct scanner scanner = {text.text, text.text + text.length, false};
	size_t digits = count_digits(&scanner);

	/* Seconds have ten digits from 2001 to 2286, and each finer unit adds three. */
	if (digits >= EPOCH_DIGITS && (digits - EPOCH_DIGITS) % 3 == 0)
		return read_digits(&scanner, EPOCH_DIGITS, INT64_MAX);

	int64_t time_s = read_date(&scanner) * S_PER_DAY;

	expect_one_of(&scanner, "T: ");
	time_s += read_clock_s(&scanner);
	return scanner.failed ? 0 : MAX(time_s - read_zone_s(scanner), 0);
}
