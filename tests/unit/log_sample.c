/* Sampling a log, holding a part out, and sharing connections. */
#include "common/each.h"
#include "common/files.h"
#include "replay/traffic.h"
#include "replay/visits.h"

#include <stdlib.h>

enum { LINES = 20000, TENTHS = 10 };

/* Line N asks for /N. Four clients at a time send five requests each, in turn. */
static struct traffic *read_log(unsigned lines, struct sample_options options)
{
	g_autoptr(GString) log = g_string_new(NULL);
	g_autofree char *path = scratch_path(".log");

	for (unsigned i = 0; i < lines; i++)
		g_string_append_printf(
			log, "client-%u - - [03/Mar/2026:09:15:02 +0100] \"GET /%u HTTP/1.1\" 200 1\n",
			i / 20 * 4 + i % 4, i);
	file_write_text(path, log->str);
	return traffic_read(&(struct traffic_options){
		.log.paths = (char *[]){path, NULL}, .methods = "GET", .sample = options});
}

static char *list_targets(const struct traffic *traffic, enum sample_part part)
{
	GString *list = g_string_new(NULL);

	FOR_EACH_POINTER (struct sampled_request, sampled, traffic->sample->parts[part])
		g_string_append_printf(list, "%s ", sampled->request.target);
	return g_string_free(list, FALSE);
}

static void test_even(void)
{
	for (int64_t seed = 0; seed < 3; seed++) {
		OWNED(traffic) traffic = read_log(LINES, (struct sample_options){2000, seed, 0});
		unsigned tenths[TENTHS] = {0};
		long previous = -1;

		g_assert_cmpuint(traffic->sample->parts[PART_TRAINING]->len, ==, 2000);
		FOR_EACH_POINTER (struct sampled_request, sampled, traffic->sample->parts[PART_TRAINING]) {
			long line = strtol(sampled->request.target + 1, NULL, 10);

			g_assert_cmpint(line, >, previous);
			tenths[line * TENTHS / LINES]++;
			previous = line;
		}
		for (int i = 0; i < TENTHS; i++)
			g_assert_cmpfloat_with_epsilon(tenths[i], 200, 50);
	}
}

static void test_seed(void)
{
	char *lists[3];

	for (int i = 0; i < 3; i++) {
		OWNED(traffic) traffic = read_log(500, (struct sample_options){50, i / 2, 0});

		lists[i] = list_targets(traffic, PART_TRAINING);
	}
	g_assert_cmpstr(lists[0], ==, lists[1]);
	g_assert_cmpstr(lists[0], !=, lists[2]);
	for (int i = 0; i < 3; i++)
		g_free(lists[i]);
}

static void test_held_out(void)
{
	struct sample_options options = {LINES, 1, 10};
	OWNED(traffic) small = read_log(FEWEST_REQUESTS_TO_HOLD_OUT - 1, options);
	OWNED(traffic) enough = read_log(FEWEST_REQUESTS_TO_HOLD_OUT, options);
	OWNED(traffic) grown = read_log(LINES, options);
	g_autofree char *before = list_targets(enough, PART_HELD_OUT),
			*after = list_targets(grown, PART_HELD_OUT);

	g_assert_cmpuint(small->sample->parts[PART_HELD_OUT]->len, ==, 0);
	g_assert_cmpfloat_with_epsilon(enough->sample->parts[PART_HELD_OUT]->len, 100, 35);
	g_assert_cmpuint(grown->sample->parts[PART_TRAINING]->len + grown->sample->parts[PART_HELD_OUT]->len,
			 ==, LINES);
	g_assert_true(g_str_has_prefix(after, before));
}

static void test_visits(void)
{
	OWNED(traffic) traffic = read_log(200, (struct sample_options){LINES, 1, 0});
	g_autoptr(GPtrArray) visits = visits_plan(traffic->sample->parts[PART_TRAINING]);

	g_assert_cmpuint(visits->len, ==, 40);
	FOR_EACH_POINTER (GPtrArray, visit, visits)
		FOR_EACH_POINTER (struct request, request, visit)
			g_assert_cmpuint(request->client, ==, ((struct request *)visit->pdata[0])->client);
}

static void test_sampled_visits(void)
{
	OWNED(traffic) traffic = read_log(LINES, (struct sample_options){1000, 1, 0});
	g_autoptr(GPtrArray) visits = visits_plan(traffic->sample->parts[PART_TRAINING]);

	g_assert_cmpfloat_with_epsilon(visits->len, 200, 50);
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_add_func("/sample/is-even-and-in-order", test_even);
	g_test_add_func("/sample/follows-the-seed", test_seed);
	g_test_add_func("/sample/holds-out-the-same-part-of-a-grown-log", test_held_out);
	g_test_add_func("/sample/a-client-keeps-its-connection", test_visits);
	g_test_add_func("/sample/keeps-the-logs-requests-per-connection", test_sampled_visits);
	return g_test_run();
}
