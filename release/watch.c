#include "release/watch.h"

#include "common/diag.h"
#include "common/each.h"
#include "common/residency.h"
#include "release/live_server.h"
#include "store/store.h"

enum {
	/* Between bursts, on average. It varies, or work that recurs each second might never be seen. */
	GAP_US = 79 * SAMPLING_BURST_US,
	GAP_PER_COST = 20, /* with many threads and CPUs, bursts get rarer rather than keep a CPU busy */
};

static GPtrArray *load_layouts(const char *path)
{
	OWNED(store) store = store_exists(path) ? store_open_to_read(path) : NULL;

	return store ? store_load_layouts(store) : layouts_new();
}

static struct usage sum_usage(const GArray *processes)
{
	struct usage sum = {0};

	FOR_EACH (struct process, process, processes) {
		sum.user_ticks += process->usage.user_ticks;
		sum.system_ticks += process->usage.system_ticks;
		sum.minor_faults += process->usage.minor_faults;
		sum.major_faults += process->usage.major_faults;
	}
	return sum;
}

/* A sum can fall: a worker that nobody reaps takes its figures with it. */
static uint64_t growth(uint64_t before, uint64_t after)
{
	return after > before ? after - before : 0;
}

static struct usage usage_since(struct usage first, struct usage now)
{
	return (struct usage){
		growth(first.user_ticks, now.user_ticks), growth(first.system_ticks, now.system_ticks),
		growth(first.minor_faults, now.minor_faults), growth(first.major_faults, now.major_faults)};
}

/* Takes a burst and waits out its gap, or until `end_us`. */
static bool sample_once(struct watch *watch, const GArray *processes, int64_t end_us, GError **error)
{
	int64_t start_cost_us = process_cpu_us();
	g_autoptr(GArray) threads = live_server_list_threads(processes);
	g_autoptr(GArray) samples = sampling_take_burst(threads, error);

	if (!samples)
		return false;
	watch->thread_count = MAX(watch->thread_count, threads->len);
	watch->process_count = MAX(watch->process_count, processes->len);
	code_map_add(watch->map, samples);

	int64_t left_us = end_us - g_get_monotonic_time();
	int64_t gap_us = MAX(GAP_US, (process_cpu_us() - start_cost_us) * GAP_PER_COST);

	gap_us = (int64_t)((double)gap_us * g_random_double_range(0.5, 1.5));
	progress("watching: %" G_GINT64_FORMAT " s left", left_us / G_USEC_PER_SEC);
	g_usleep(CLAMP(left_us, 0, gap_us));
	return true;
}

static bool sample_for(struct watch *watch, int64_t duration_s, GError **error)
{
	g_autoptr(GArray) processes = live_server_list_processes(watch->map->root);
	struct usage first = sum_usage(processes);
	int64_t start_us = g_get_monotonic_time(), end_us = start_us + duration_s * G_USEC_PER_SEC;

	while (!watch->has_ended && g_get_monotonic_time() < end_us) {
		if (!sample_once(watch, processes, end_us, error))
			return false;
		g_array_unref(processes);
		processes = live_server_list_processes(watch->map->root);
		watch->has_ended = !processes->len;
		/* The figures go with the server, so they are kept up to date. */
		if (!watch->has_ended) {
			watch->usage = usage_since(first, sum_usage(processes));
			watch->duration_s = (double)(g_get_monotonic_time() - start_us) / G_USEC_PER_SEC;
		}
	}
	return true;
}

static bool is_own_path(const char *path, const void *data)
{
	const struct watch *watch = data;

	FOR_EACH_POINTER (struct code_file, file, watch->map->files)
		if (g_str_equal(path, file->mapped_name))
			return code_file_is_own(file, watch->layouts);
	return false;
}

static void measure_residency(struct watch *watch)
{
	g_autoptr(GArray) processes = live_server_list_processes(watch->map->root);

	FOR_EACH (struct process, process, processes) {
		code_map_add_files(watch->map, process->id);
		watch->resident_kib += residency_read(process->id, is_own_path, watch).proportional_kib;
	}
}

struct watch *watch_run(const char *server, const char *layout, int64_t duration_s, GError **error)
{
	pid_t root = live_server_find(server, error);
	struct code_map *map = root ? code_map_new(root, error) : NULL;

	if (!map)
		return NULL;

	OWNED(watch) watch = g_new0(struct watch, 1);

	watch->map = map;
	watch->layouts = load_layouts(layout);
	measure_residency(watch);
	if (!sample_for(watch, duration_s, error))
		return NULL;
	watch->drift = drift_measure(map, watch->layouts);
	return g_steal_pointer(&watch);
}

void watch_free(struct watch *watch)
{
	g_clear_pointer(&watch->drift, drift_free);
	code_map_free(watch->map);
	g_ptr_array_unref(watch->layouts);
	g_free(watch);
}

double watch_measure_drift(const char *server, const char *layout, int64_t duration_s, GError **error)
{
	OWNED(watch) watch = watch_run(server, layout, duration_s, error);

	if (!watch)
		return -1;
	if (watch->drift->why_unknown) {
		g_set_error_literal(error, SLICER_ERROR, 0, watch->drift->why_unknown);
		return -1;
	}
	return (double)watch->drift->outside_count / (double)watch->drift->sample_count;
}
