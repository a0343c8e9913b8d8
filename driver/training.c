#include "driver/training.h"

#include "common/bytes.h"
#include "common/diag.h"
#include "common/each.h"
#include "driver/build.h"
#include "driver/job.h"
#include "driver/records.h"
#include "replay/collector.h"
#include "replay/readiness.h"
#include "store/store.h"

enum {
	POLL_US = 10000,
	QUIET_US = 100000,                     /* workers go on starting after the port opens */
	BUSY_SERVER_US = 5 * G_USEC_PER_SEC,   /* some servers never fall quiet */
	SILENT_SERVER_US = 3 * G_USEC_PER_SEC, /* some servers never listen */
};

struct training {
	struct project *project;
	struct collector *collector;
	const struct http_server *address; /* NULL if any listening socket of the server's will do */
	struct job *server;                /* or NULL */
};

G_NORETURN static void training_fail(struct training *training, const char *message)
{
	g_autofree char *tail = training->server ? job_log_tail(training->server) : g_strdup("");

	die("%s%s", message, tail);
}

static void fail_if_dead(struct training *training)
{
	struct job *server = training->server;

	if (job_wait(server, 0) && (server->status != 0 || !job_has_processes(server))) {
		g_autofree char *message = g_strdup_printf(
			"the server (--start) exited with status %d before it was ready", server->status);

		training_fail(training, message);
	}
}

static void wait_until_ready(struct training *training, const struct training_options *options)
{
	struct readiness readiness = {.ancestor = training->server->supervisor};
	gint64 deadline_us = g_get_monotonic_time() + options->start_timeout_s * G_USEC_PER_SEC;
	gint64 open_since_us = 0;

	for (;; g_usleep(POLL_US)) {
		struct server_state state = readiness_poll(&readiness);
		gint64 now_us = g_get_monotonic_time();

		progress("Waiting for the server");
		fail_if_dead(training);
		if (!open_since_us &&
		    (training->address ? http_server_is_listening(training->address) : state.listens))
			open_since_us = now_us;
		if (open_since_us && (state.quiet_us > QUIET_US || now_us - open_since_us > BUSY_SERVER_US))
			return;
		if (!training->address && state.quiet_us > SILENT_SERVER_US &&
		    collector_has_files(training->collector))
			return;
		if (!open_since_us && now_us > deadline_us)
			training_fail(training,
				      "the server (--start) took no connections within --start-timeout; "
				      "check the address that it listens on");
	}
}

/* Returns once the server is ready, with the serving phase begun. */
static struct training *training_begin(struct project *project, const struct training_options *options,
				       const struct http_server *address)
{
	if (!build_is_ready(project, TREE_TRACED))
		die("there is no traced build here; run 'slicer instrument SRC' first");

	struct training *training = g_new0(struct training, 1);
	g_autofree char *channel = build_channel(project);

	training->project = project;
	training->address = address;
	training->collector = collector_start(
		channel, options->start ? PHASE_START_UP : PHASE_SERVING, (uint64_t)options->budget_events,
		jobs_are_mounted(project) ? NULL : project->source, project->state);
	if (options->start) {
		training->server = job_start_shell(
			project, &(struct job_options){.tree = TREE_TRACED, .log_name = "server"},
			options->start);
		collector_set_server(training->collector, training->server->supervisor);
		wait_until_ready(training, options);
		collector_set_phase(training->collector, PHASE_SERVING);
	}
	return training;
}

static int training_run(struct training *training, char *const *arguments)
{
	progress_clear();

	OWNED(job) job = job_start(training->project, &(struct job_options){.tree = TREE_TRACED}, arguments);

	job_wait(job, -1);
	return job->status;
}

static void add_hits(struct collection *collection, const struct loaded_file *file,
		     const struct loaded_object *object, const struct object_record *record)
{
	uint32_t site = object->first_site;

	FOR_EACH (struct traced_function, function, record->functions) {
		for (uint32_t i = 0;
		     i < function->site_count && site < object->first_site + object->site_count;
		     i++, site++) {
			if (!collection->phases[site])
				continue;
			struct hit hit = {site + 1,
					  text_intern(file->name),
					  record->name,
					  text_intern(function->symbol),
					  text_intern(function->callees),
					  function->shape,
					  i,
					  collection->phases[site],
					  collection->counts[site]};

			g_array_append_val(collection->run->hits, hit);
		}
	}
}

static bool has_phase(const struct collection *collection, uint32_t first, uint32_t count, unsigned phases)
{
	for (uint32_t site = first; site < first + count; site++)
		if (collection->phases[site] & phases)
			return true;
	return false;
}

static int compare_events(const void *a, const void *b)
{
	return COMPARE(((const struct hit *)a)->event, ((const struct hit *)b)->event);
}

static void name_sites(struct collection *collection, const struct project *project)
{
	FOR_EACH_POINTER (struct loaded_file, file, collection->files) {
		FOR_EACH (struct loaded_object, object, file->objects) {
			if (!has_phase(collection, object->first_site, object->site_count, ~0U))
				continue;
			OWNED(object_record) record =
				object_record_load(project->state, TREE_TRACED, object->id);

			if (!record)
				die("the run used '%s' from an earlier traced build; run the one in the "
				    "traced tree",
				    file->name);
			add_hits(collection, file, object, record);
		}
	}
	g_array_sort(collection->run->hits, compare_events);
}

static void check_collection(const struct collection *collection, bool has_server)
{
	bool was_loaded = false, has_served = false;

	FOR_EACH_POINTER (struct loaded_file, file, collection->files) {
		if (has_server && !file->is_server)
			continue;
		was_loaded = true;
		has_served = has_served ||
			     has_phase(collection, file->first_site, file->site_count, 1U << PHASE_SERVING);
	}
	if (collection->foreign_file)
		die("the run loaded '%s' from the source instead of its traced copy, so nothing was stored; "
		    "name "
		    "programs and libraries from the root of the tree",
		    collection->foreign_file);
	if (!was_loaded)
		die("%s ran no traced program, so nothing was stored; it runs at the root of the traced "
		    "tree, so name "
		    "the program from there, as in ./server",
		    has_server ? "--start" : "the command");
	if (!has_served)
		die("the traffic left no trace in the traced program, so nothing was stored; check that it "
		    "goes to "
		    "the server that --start starts");
}

static struct training_summary summarize(const struct collection *collection)
{
	const struct run *run = collection->run;
	struct training_summary summary = {
		run->kept_events, run->skipped_events, run->lost_events, collection->files->len, 0, 0};
	const struct hit *previous = NULL;
	bool is_serving = false;

	FOR_EACH (struct hit, hit, run->hits) {
		if (!previous || hit->event - hit->site != previous->event - previous->site) {
			summary.function_count++;
			is_serving = false;
		}
		if (!is_serving && (hit->phases & 1U << PHASE_SERVING)) {
			summary.serving_function_count++;
			is_serving = true;
		}
		previous = hit;
	}
	return summary;
}

static struct training_summary training_finish(struct training *training)
{
	g_autofree struct training *owned = training;
	bool has_server = training->server;

	if (has_server) {
		progress("Stopping the server");
		collector_set_phase(training->collector, PHASE_SHUTDOWN);
		job_free(training->server);
	}
	progress("Storing the traces");

	OWNED(collection) collection = collector_finish(training->collector);

	check_collection(collection, has_server);
	name_sites(collection, training->project);
	store_add_run(training->project->store, training->project->grain, collection->run);
	return summarize(collection);
}

struct training_summary training_replay(struct project *project, const struct training_options *options,
					const struct traffic *traffic, struct http_counts *counts)
{
	g_autoptr(GError) error = NULL;

	if (http_server_is_listening(traffic->server))
		die("port %u of %s is already taken; stop what listens there, or use another port",
		    traffic->server->port, traffic->server->host);

	struct training *training = training_begin(project, options, traffic->server);

	if (!traffic_send(traffic, PART_TRAINING, counts, &error))
		training_fail(training, error->message);
	return training_finish(training);
}

struct training_summary training_record(struct project *project, const struct training_options *options,
					char *const *arguments)
{
	struct training *training = training_begin(project, options, NULL);
	int status = training_run(training, arguments);

	if (status != 0) {
		g_autofree char *message = g_strdup_printf(
			"'%s' exited with status %d, so nothing was stored", arguments[0], status);

		training_fail(training, message);
	}
	return training_finish(training);
}
