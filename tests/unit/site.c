/* Which paths may become files, and the limits of a stand-in root. */
#include "replay/site.h"

static void test_paths(void)
{
	static const struct {
		const char *target, *path;
	} cases[] = {
		{"/", "/"},
		{"/a/b.png?c=/../d#e", "/a/b.png"},
		{"//a///./b/", "/a/b/"},
		{"/a/.", "/a/"},
		{"/a%20b/%e8%25", "/a b/\xe8%"},
		{"/...", "/..."},
		{"/%252e%252e/a", "/%2e%2e/a"},
		{"*", NULL},
		{"/../a", NULL},
		{"/a/..", NULL},
		{"/%2e%2E/a", NULL},
		{"/..%2fa", NULL},
		{"/a%00b", NULL},
		{"/a%0ab", NULL},
		{"/a%zz", NULL},
		{"/a%2", NULL},
		{"/a/.htaccess", NULL},
		{"/%2ehtaccess/a", NULL},
		{"/a@answer/302", NULL},
	};

	for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
		g_autofree char *path = site_path_from_target(cases[i].target);

		g_assert_cmpstr(path, ==, cases[i].path);
	}
}

static bool is_accepted(unsigned depth, size_t name_bytes)
{
	g_autoptr(GString) target = g_string_new(NULL);
	g_autofree char *name = g_strnfill(name_bytes, 'a');

	while (depth--)
		g_string_append_printf(target, "/%s", name);

	g_autofree char *path = site_path_from_target(target->str);

	return path != NULL;
}

static void test_path_limits(void)
{
	g_assert_true(is_accepted(SITE_MOST_DEPTH, 1));
	g_assert_false(is_accepted(SITE_MOST_DEPTH + 1, 1));
	g_assert_true(is_accepted(1, SITE_MOST_NAME_BYTES));
	g_assert_false(is_accepted(1, SITE_MOST_NAME_BYTES + 1));
	g_assert_true(is_accepted(8, SITE_MOST_PATH_BYTES / 8 - 1));
	g_assert_false(is_accepted(8, SITE_MOST_PATH_BYTES / 8));
}

static struct site *plan(const struct sampled_request *requests, size_t count, struct site_limits limits)
{
	g_autoptr(GPtrArray) training = g_ptr_array_new();
	g_autoptr(GPtrArray) held_out = g_ptr_array_new();

	for (size_t i = 0; i < count; i++)
		g_ptr_array_add(i % 2 ? held_out : training, (void *)&requests[i]);
	return site_plan(&(struct sample){{training, held_out}}, limits);
}

static uint64_t size_of(const struct site *site, const char *path)
{
	const struct site_file *file = g_hash_table_lookup(site->files, path);

	g_assert_nonnull(file);
	return file->size_bytes;
}

static void test_majority(void)
{
	const struct sampled_request requests[] = {
		{.request = {.target = "/a", .status = 500, .size_bytes = 900}},
		{.request = {.target = "/a?b", .status = 304}},
		{.request = {.target = "/a", .status = 206, .size_bytes = 70}},
		{.request = {.target = "/bad", .status = 400}},
	};
	OWNED(site) site = plan(requests, G_N_ELEMENTS(requests), SITE_DEFAULT_LIMITS);

	g_assert_cmpuint(g_hash_table_size(site->files), ==, 1);
	g_assert_cmpuint(size_of(site, "/a"), ==, 70);
}

static void test_byte_limits(void)
{
	const struct sampled_request requests[] = {
		{.request = {.target = "/small", .status = 200, .size_bytes = 100}},
		{.request = {.target = "/large", .status = 200, .size_bytes = 3000}},
		{.request = {.target = "/huge", .status = 200, .size_bytes = UINT64_MAX}},
	};
	OWNED(site) site = plan(requests, G_N_ELEMENTS(requests), (struct site_limits){100, 4096, 5000});

	g_assert_cmpuint(size_of(site, "/small"), ==, 100);
	g_assert_cmpuint(size_of(site, "/huge"), ==, 2048);
	g_assert_cmpuint(site->total_bytes, ==, 100 + 2 * 2048);
	g_assert_cmpuint(site->shortened_files, ==, 2);
}

static void test_entry_limit(void)
{
	enum { REQUESTS = 200, MOST_ENTRIES = 100 };
	struct sampled_request requests[REQUESTS];
	char targets[REQUESTS][32];

	for (unsigned i = 0; i < REQUESTS; i++) {
		g_snprintf(targets[i], sizeof targets[i], i < REQUESTS - 2 ? "/%u/a/b" : "/popular", i);
		requests[i] = (struct sampled_request){.request = {.target = targets[i], .status = 302}};
	}

	OWNED(site) site = plan(requests, REQUESTS, (struct site_limits){MOST_ENTRIES, 1, 1});
	unsigned files = g_hash_table_size(site->files);

	g_assert_cmpuint(files + g_hash_table_size(site->folders), <=, MOST_ENTRIES);
	g_assert_true(g_hash_table_contains(site->files, "/popular@answer/302"));
	g_assert_cmpuint(site->surplus_requests, ==, REQUESTS - files - 1);
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_add_func("/site/paths", test_paths);
	g_test_add_func("/site/path-limits", test_path_limits);
	g_test_add_func("/site/majority", test_majority);
	g_test_add_func("/site/byte-limits", test_byte_limits);
	g_test_add_func("/site/entry-limit", test_entry_limit);
	return g_test_run();
}
