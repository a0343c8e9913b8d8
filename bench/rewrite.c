/* usage: rewrite STATE
 * Times the C rewriter, and gcc -O2, on an even sample of the preprocessed files that a build at function
 * grain has left in STATE/cache. Prints a line for each: seconds of wall time, then of CPU time. */
#include "common/diag.h"
#include "common/each.h"
#include "common/files.h"
#include "common/process.h"
#include "common/site.h"
#include "driver/cache.h"
#include "instrumenter/function_tracers.h"

#include <stdio.h>
#include <sys/resource.h>

enum { SAMPLE_FILES = 100 };

struct times {
	int64_t wall_us, cpu_us;
};

static struct times times_now(void)
{
	struct rusage children = {0};

	getrusage(RUSAGE_CHILDREN, &children);
	return (struct times){g_get_monotonic_time(),
			      process_cpu_us() +
				      (children.ru_utime.tv_sec + children.ru_stime.tv_sec) * G_USEC_PER_SEC +
				      children.ru_utime.tv_usec + children.ru_stime.tv_usec};
}

static void times_add_since(struct times *total, struct times start)
{
	struct times now = times_now();

	total->wall_us += now.wall_us - start.wall_us;
	total->cpu_us += now.cpu_us - start.cpu_us;
}

static void times_print(struct times times)
{
	printf("%.3f %.3f\n", (double)times.wall_us / G_USEC_PER_SEC, (double)times.cpu_us / G_USEC_PER_SEC);
}

static void time_rewriter(GBytes *text, struct times *total)
{
	g_autoptr(GArray) functions = traced_functions_new();
	g_autoptr(GError) error = NULL;
	struct times start = times_now();
	g_autoptr(GString) traced = function_tracers_insert(g_bytes_get_data(text, NULL),
							    g_bytes_get_size(text), NULL, functions, &error);

	times_add_since(total, start);
	if (!traced)
		die("%s", error->message);
}

static void time_compiler(GBytes *text, struct times *total)
{
	g_autofree char *source = scratch_path(".i"), *object = scratch_path(".o");
	g_autoptr(GPtrArray) arguments = arguments_new();

	file_write_bytes(source, text);
	arguments_add(arguments, "gcc", "-O2", "-w", "-c", source, "-o", object, NULL);

	struct times start = times_now();

	if (process_run(arguments, NULL, NULL, NULL) != 0)
		die("gcc cannot compile a preprocessed file");
	times_add_since(total, start);
}

static GArray *list_keys(const char *state)
{
	g_autofree char *cache = g_build_filename(state, "cache", NULL);
	g_autoptr(GPtrArray) entries = folder_list(cache);
	GArray *keys = g_array_new(FALSE, FALSE, sizeof(uint64_t));

	FOR_EACH_POINTER (char, entry, entries)
		if (g_str_has_suffix(entry, ".preprocessed"))
			g_array_append_vals(keys, &(uint64_t){g_ascii_strtoull(path_name(entry), NULL, 16)},
					    1);
	return keys;
}

int main(int argc, char **argv)
{
	if (argc != 2)
		die_usage("usage: rewrite STATE");

	g_autoptr(GArray) keys = list_keys(argv[1]);
	struct times rewriter = {0}, compiler = {0};

	if (!keys->len)
		die("'%s' holds no preprocessed file", argv[1]);
	/* Keys are hashes, so the first ones are as good as any. */
	g_array_set_size(keys, MIN(keys->len, SAMPLE_FILES));
	FOR_EACH (uint64_t, key, keys) {
		g_autoptr(GVariant) notes = NULL;
		g_autoptr(GBytes) text = cache_get(argv[1], *key, "preprocessed", &notes);

		time_rewriter(text, &rewriter);
		time_compiler(text, &compiler);
	}
	times_print(rewriter);
	times_print(compiler);
	return 0;
}
