/*
 * Decides what the stand-in root holds. Each path gets the answer that the log gave it most often:
 *
 *   /a.png 200   a file                 /b 301    a folder, which servers redirect to /b/
 *   /b/ 200      b/index.html           /c 302    c@answer/302
 *   /d 200       d@answer/page, if /d/e makes d a folder
 *   /f 404       nothing, or f@answer/404 if other paths make f exist
 */
#include "replay/site.h"

#include "common/each.h"

enum { OK = 200, PARTIAL = 206, MOVED = 301, NOT_MODIFIED = 304, NOT_FOUND = 404, BAD_RANGE = 416 };
enum { UNKNOWN_SIZE_BYTES = 2048 /* a 304 or a HEAD logs none */ };

/* The configurations in templates/ have a rule for each. The earlier wins a tie. */
static const unsigned answers[] = {OK,  204,       MOVED, 302, 303, 307, 308, 401,
				   403, NOT_FOUND, 410,   429, 500, 502, 503};

/* What the log tells of one path. */
struct resource {
	char *path;
	unsigned votes[G_N_ELEMENTS(answers)], requests;
	uint64_t size_bytes;
	bool was_sorted;    /* as Apache's folder listings can be */
	bool was_validated; /* or asked for in part, which a listing cannot be */
};

static void resource_free(void *data)
{
	struct resource *resource = data;

	g_free(resource->path);
	g_free(resource);
}

static void site_file_free(void *data)
{
	struct site_file *file = data;

	g_free(file->path);
	g_free(file);
}

static void resource_note(struct resource *resource, const struct request *request)
{
	unsigned status = request->status ?: OK;
	bool is_conditional = status == PARTIAL || status == NOT_MODIFIED || status == BAD_RANGE;

	for (size_t i = 0; i < G_N_ELEMENTS(answers); i++)
		resource->votes[i] += answers[i] == (is_conditional ? OK : status);
	if (status == OK || status == PARTIAL)
		resource->size_bytes = MAX(resource->size_bytes, request->size_bytes);
	resource->requests++;
	resource->was_validated |= is_conditional;
	resource->was_sorted |= strstr(request->target, "/?C=") != NULL;
}

/* A path that only drew other statuses, such as 400, counts as missing. */
static unsigned resource_answer(const struct resource *resource)
{
	size_t best = 0;

	for (size_t i = 1; i < G_N_ELEMENTS(answers); i++)
		if (resource->votes[i] > resource->votes[best])
			best = i;
	return resource->votes[best] ? answers[best] : NOT_FOUND;
}

static void note_request(struct site *site, GHashTable *by_path, GPtrArray *resources,
			 const struct request *request)
{
	g_autofree char *path = site_path_from_target(request->target);

	if (!path) {
		site->unsafe_requests += *request->target == '/';
		return;
	}

	struct resource *resource = g_hash_table_lookup(by_path, path);

	if (!resource) {
		resource = g_new0(struct resource, 1);
		resource->path = g_steal_pointer(&path);
		g_hash_table_insert(by_path, resource->path, resource);
		g_ptr_array_add(resources, resource);
	}
	resource_note(resource, request);
}

static int compare_popularity(const void *a, const void *b)
{
	const struct resource *left = *(struct resource *const *)a, *right = *(struct resource *const *)b;

	return COMPARE(right->requests, left->requests) ?: strcmp(left->path, right->path);
}

static GPtrArray *list_resources(struct site *site, const struct sample *sample)
{
	GPtrArray *resources = g_ptr_array_new_with_free_func(resource_free);
	g_autoptr(GHashTable) by_path = g_hash_table_new(g_str_hash, g_str_equal);

	for (enum sample_part part = 0; sample && part < PARTS; part++)
		FOR_EACH_POINTER (struct sampled_request, sampled, sample->parts[part])
			note_request(site, by_path, resources, &sampled->request);
	g_ptr_array_sort(resources, compare_popularity);
	return resources;
}

/* Adds each folder that ends at one of the path's slashes. */
static void add_parents(struct site *site, const char *path)
{
	for (const char *slash = path; (slash = strchr(slash + 1, '/'));)
		g_hash_table_add(site->folders, g_strndup(path, slash - path));
}

static void add_file(struct site *site, const char *path, uint64_t size_bytes)
{
	struct site_file *file = g_hash_table_lookup(site->files, path);

	if (!file) {
		file = g_new0(struct site_file, 1);
		file->path = g_strdup(path);
		g_hash_table_insert(site->files, file->path, file);
		add_parents(site, path);
	}
	file->size_bytes = MAX(file->size_bytes, size_bytes);
}

static bool is_folder_redirect(const struct resource *resource)
{
	return resource_answer(resource) == MOVED && !g_str_has_suffix(resource->path, "/");
}

/* Whether a path is a file depends on all the others, so the folders are settled first. Keeps the
 * resources that have room. */
static void plan_folders(struct site *site, GPtrArray *resources, unsigned most_entries)
{
	enum { ENTRIES_PER_ANSWER = 2 };

	for (unsigned i = 0; i < resources->len; i++) {
		struct resource *resource = resources->pdata[i];
		g_autofree char *as_folder = g_strconcat(resource->path, "/", NULL);

		if (g_hash_table_size(site->folders) + SITE_MOST_DEPTH + (i + 1) * ENTRIES_PER_ANSWER >
		    most_entries) {
			for (unsigned rest = i; rest < resources->len; rest++)
				site->surplus_requests +=
					((struct resource *)resources->pdata[rest])->requests;
			g_ptr_array_set_size(resources, i);
		} else if (resource_answer(resource) != NOT_FOUND) {
			add_parents(site, is_folder_redirect(resource) ? as_folder : resource->path);
		}
	}
}

static void plan_page(struct site *site, const struct resource *resource)
{
	bool is_index = g_str_has_suffix(resource->path, "/");
	g_autofree char *plain = g_strconcat(resource->path, is_index ? "index.html" : "", NULL);
	g_autofree char *aside = g_strconcat(resource->path, SITE_ANSWER_SUFFIX "/page", NULL);

	/* Without an index, the server lists the folder, as the logged one did. */
	if (is_index && resource->was_sorted && !resource->was_validated)
		return;
	add_file(site, g_hash_table_contains(site->folders, plain) ? aside : plain,
		 resource->size_bytes ?: UNKNOWN_SIZE_BYTES);
}

static bool site_has(const struct site *site, const char *path)
{
	g_autofree char *bare = g_strndup(path, strlen(path) - g_str_has_suffix(path, "/"));

	return !*bare || g_hash_table_contains(site->folders, bare) ||
	       g_hash_table_contains(site->files, path);
}

static void plan_status(struct site *site, const struct resource *resource)
{
	unsigned answer = resource_answer(resource);
	g_autofree char *marker = g_strdup_printf("%s" SITE_ANSWER_SUFFIX "/%u", resource->path, answer);

	if (answer == NOT_FOUND ? site_has(site, resource->path) : !is_folder_redirect(resource))
		add_file(site, marker, 0);
}

static uint64_t sum_sizes(const GPtrArray *files, uint64_t largest_bytes)
{
	uint64_t total_bytes = 0;

	FOR_EACH_POINTER (struct site_file, file, files)
		total_bytes += MIN(file->size_bytes, largest_bytes);
	return total_bytes;
}

/* The largest files give way: past the socket's buffer, more bytes only repeat the same code. */
static void fit_sizes(struct site *site, struct site_limits limits)
{
	g_autoptr(GPtrArray) files = g_ptr_array_new();
	GHashTableIter iterator;

	g_hash_table_iter_init(&iterator, site->files);
	for (void *file = NULL; g_hash_table_iter_next(&iterator, NULL, &file);)
		g_ptr_array_add(files, file);

	site->largest_bytes = limits.file_bytes;
	while ((site->total_bytes = sum_sizes(files, site->largest_bytes)) > limits.total_bytes)
		site->largest_bytes /= 2;
	FOR_EACH_POINTER (struct site_file, file, files) {
		site->shortened_files += file->size_bytes > site->largest_bytes;
		file->size_bytes = MIN(file->size_bytes, site->largest_bytes);
	}
}

struct site *site_plan(const struct sample *sample, struct site_limits limits)
{
	struct site *site = g_new0(struct site, 1);
	g_autoptr(GPtrArray) resources = list_resources(site, sample);

	site->folders = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	site->files = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, site_file_free);
	plan_folders(site, resources, limits.entries);
	FOR_EACH_POINTER (struct resource, resource, resources)
		if (resource_answer(resource) == OK)
			plan_page(site, resource);
	FOR_EACH_POINTER (struct resource, resource, resources)
		if (resource_answer(resource) != OK)
			plan_status(site, resource);
	fit_sizes(site, limits);
	return site;
}

void site_free(struct site *site)
{
	g_hash_table_unref(site->folders);
	g_hash_table_unref(site->files);
	g_free(site);
}
