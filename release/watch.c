#include "release/watch.h"

#include "common/diag.h"
#include "common/each.h"
#include "common/residency.h"
#include "release/live_server.h"
#include "store/store.h"

/* Between bursts, on average. The gaps vary, or work that recurs each second might never be seen. */
enum { GAP_US = 9 * SAMPLING_BURST_US };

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

static void update_usage(struct watch *watch, const struct usage *first, int64_t start_us)
{
	g_autoptr(GArray) processes = live_server_list_processes(watch->map->root);
	struct usage now = sum_usage(processes);

	if (!processes->len)
		return;
	watch->duration_s = (double)(g_get_monotonic_time() - start_us) / G_USEC_PER_SEC;
	watch->usage = (struct usage){
		growth(first->user_ticks, now.user_ticks), growth(first->system_ticks, now.system_ticks),
		growth(first->minor_faults, now.minor_faults), growth(first->major_faults, now.major_faults)};
}

static void sample_for(struct watch *watch, struct sampling *sampling, int64_t duration_s)
{
	g_autoptr(GArray) processes = live_server_list_processes(watch->map->root);
	struct usage first = sum_usage(processes);
	int64_t start_us = g_get_monotonic_time(), left_us = duration_s * G_USEC_PER_SEC;
	int64_t end_us = start_us + left_us;

	for (unsigned burst = 1; left_us > 0 && !watch->has_ended; burst++) {
		g_autoptr(GArray) samples = sampling_take_burst(sampling);

		code_map_add(watch->map, samples);
		/* Usage is lost when the server ends, but costly to read: so after bursts 1, 2, 4 and so on.
		 */
		if ((burst & (burst - 1)) == 0)
			update_usage(watch, &first, start_us);
		progress("watching: %" G_GINT64_FORMAT " s left", left_us / G_USEC_PER_SEC);

		int64_t gap_us = g_random_int_range(GAP_US / 2, GAP_US * 3 / 2);

		left_us = end_us - g_get_monotonic_time();
		g_usleep(CLAMP(left_us, 0, gap_us));
		left_us -= gap_us;
		watch->has_ended = !live_server_runs(watch->map->root);
	}
	update_usage(watch, &first, start_us);
}

static bool is_own_path(const char *path, const void *data)
{
	const struct watch *watch = data;

	FOR_EACH_POINTER (struct code_file, file, watch->map->files)
		if (g_str_equal(path, file->mapped_name))
			return code_file_is_own(file, watch->layouts);
	return false;
}

static void measure_residency(struct watch *watch, const GArray *processes)
{
	FOR_EACH (struct process, process, processes) {
		code_map_add_files(watch->map, process->id);
		watch->resident_kib += residency_read(process->id, is_own_path, watch).proportional_kib;
	}
}

struct watch *watch_run(const char *server, const char *layout, int64_t duration_s, GError **error)
{
	pid_t root = live_server_find(server, error);

	if (!root)
		return NULL;

	g_autoptr(GPtrArray) layouts = load_layouts(layout);
	g_autoptr(GArray) processes = live_server_list_processes(root);
	g_autoptr(GArray) threads = live_server_list_threads(processes);
	OWNED(sampling) sampling = sampling_new(threads, error);
	struct code_map *map = sampling ? code_map_new(root, error) : NULL;

	if (!map)
		return NULL;

	struct watch *watch = g_new(struct watch, 1);

	*watch = (struct watch){.layouts = g_steal_pointer(&layouts),
				.map = map,
				.process_count = processes->len,
				.thread_count = threads->len};
	measure_residency(watch, processes);
	sample_for(watch, sampling, duration_s);
	watch->drift = drift_measure(map, watch->layouts);
	return watch;
}

void watch_free(struct watch *watch)
{
	drift_free(watch->drift);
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
