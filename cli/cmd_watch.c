#include "cli/cli.h"

#include "common/diag.h"
#include "common/each.h"
#include "release/watch.h"

#include <inttypes.h>
#include <unistd.h>

enum { MOST_STRAYS = 10 };

static double ratio(double part, double whole)
{
	return whole > 0 ? part / whole : 0;
}

static void describe_usage(const struct watch *watch, json_t *result, GString *summary)
{
	const struct usage *usage = &watch->usage;
	double cpu_s = ratio(usage->user_ticks + usage->system_ticks, sysconf(_SC_CLK_TCK));
	double busy_cpus = ratio(cpu_s, watch->duration_s);

	json_object_update_new(
		result,
		json_pack("{sf sb si si sf sI sI s{sI sI}}", "seconds", watch->duration_s, "ended",
			  watch->has_ended, "processes", watch->process_count, "threads", watch->thread_count,
			  "busy_cpus", busy_cpus, "samples", (json_int_t)watch->map->sample_count,
			  "resident_code_kib", (json_int_t)watch->resident_kib, "faults", "minor",
			  (json_int_t)usage->minor_faults, "major", (json_int_t)usage->major_faults));
	g_string_append_printf(summary,
			       "Watched for %.1f s%s.\n"
			       "Processes      %u, with %u threads in all, keeping %.2f CPUs busy\n"
			       "Faults         %.1f major and %.1f minor a second\n"
			       "Resident code  %" PRIu64 " KiB\n",
			       watch->duration_s, watch->has_ended ? "; then the server ended" : "",
			       watch->process_count, watch->thread_count, busy_cpus,
			       ratio(usage->major_faults, watch->duration_s),
			       ratio(usage->minor_faults, watch->duration_s), watch->resident_kib);
}

/* The kernel's own accounts divide the time between it and user code, and the samples divide the latter. */
static void describe_time(const struct watch *watch, json_t *result, GString *summary)
{
	const struct usage *usage = &watch->usage;
	double kernel = ratio(usage->system_ticks, usage->user_ticks + usage->system_ticks);
	double own = 0, per_sample = ratio(1 - kernel, watch->map->sample_count);

	if (!watch->map->sample_count) {
		json_object_set_new(result, "time", json_null());
		g_string_append(summary, "Time           no samples: the server was idle\n");
		return;
	}

	json_t *files = json_array();

	FOR_EACH_POINTER (struct code_file, file, watch->map->files) {
		bool is_own = code_file_is_own(file, watch->layouts);
		double share = file->offsets->len * per_sample;

		own += is_own ? share : 0;
		if (file->offsets->len)
			json_array_append_new(files, json_pack("{so sb sb sf}", "path", json_text(file->path),
							       "own", is_own, "replaced", file->is_replaced,
							       "share", share));
	}

	double libraries = MAX(1 - kernel - own, 0);

	json_object_set_new(result, "time",
			    json_pack("{sf sf sf so}", "own", own, "libraries", libraries, "kernel", kernel,
				      "files", files));
	g_string_append_printf(summary,
			       "Time           %.1f%% own code (the most that a layout can gain), %.1f%% "
			       "libraries, %.1f%% kernel\n",
			       100 * own, 100 * libraries, 100 * kernel);
}

static void describe_drift(const struct drift *drift, json_t *result, GString *summary)
{
	if (drift->why_unknown) {
		json_object_set_new(result, "drift", json_null());
		json_object_set_new(result, "why_no_drift", json_text(drift->why_unknown));
		g_string_append_printf(summary, "Drift          unknown: %s\n", drift->why_unknown);
		return;
	}

	double outside = ratio(drift->outside_count, drift->sample_count);
	json_t *functions = json_array();

	g_string_append_printf(summary,
			       "Drift          %.1f%% of %" PRIu64
			       " samples in own code are outside the layout's serving code\n",
			       100 * outside, drift->sample_count);
	for (guint i = 0; i < MIN(drift->strays->len, MOST_STRAYS); i++) {
		const struct stray *stray = &g_array_index(drift->strays, struct stray, i);
		double share = ratio(stray->sample_count, drift->sample_count);
		g_autofree char *file = g_path_get_basename(stray->path);

		json_array_append_new(functions, json_pack("{so so sf}", "name", json_text(stray->function),
							   "path", json_text(stray->path), "share", share));
		g_string_append_printf(summary, "%19.1f%%  %s (%s)\n", 100 * share, stray->function, file);
	}
	json_object_set_new(result, "drift",
			    json_pack("{sf sI so}", "share", outside, "samples",
				      (json_int_t)drift->sample_count, "functions", functions));
}

int cmd_watch(char **arguments)
{
	if (!arguments[0])
		die_usage("usage: slicer watch [OPTION]... PID");

	g_autoptr(GError) error = NULL;
	OWNED(watch) watch = watch_run(arguments[0], settings.layout, settings.watch_duration_s, &error);

	if (!watch)
		die("%s", error->message);

	g_autoptr(GString) summary = g_string_new(NULL);
	json_t *result = json_object();

	describe_usage(watch, result, summary);
	describe_time(watch, result, summary);
	describe_drift(watch->drift, result, summary);
	FOR_EACH_POINTER (struct code_file, file, watch->map->files)
		if (file->is_replaced && code_file_is_own(file, watch->layouts))
			g_string_append_printf(summary,
					       "The server runs an earlier '%s' than the one on disk.\n",
					       file->path);
	cli_report(result, summary);
	return EXIT_SUCCESS;
}
