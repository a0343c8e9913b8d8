#include "driver/training.h"

#include "common/bytes.h"
#include "common/diag.h"
#include "common/each.h"
#include "driver/build.h"
#include "driver/profiling.h"
#include "driver/records.h"
#include "replay/collector.h"
#include "store/store.h"

static void add_hits(struct collection *collection, const struct loaded_file *file,
		     const struct loaded_object *object, const struct object_record *record)
{
	uint32_t site = object->first_site;

	FOR_EACH (struct traced_function, function, record->functions) {
		struct hit hit = {.object = record->name, .shape = function->shape};

		for (uint32_t i = 0;
		     i < function->site_count && site < object->first_site + object->site_count;
		     i++, site++) {
			if (!collection->phases[site])
				continue;
			if (!hit.symbol) {
				hit.file = text_intern(file->name);
				hit.symbol = text_intern(function->symbol);
				hit.callees = text_intern(function->callees);
			}
			hit.event = site + 1;
			hit.site = i;
			hit.phases = collection->phases[site];
			hit.count = collection->counts[site];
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
		run->kept_events, run->skipped_events, run->lost_events, collection->files->len, 0, 0, {0}};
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

static bool has_loaded(void *collector)
{
	return collector_has_files(collector);
}

static void serve(const struct project *project, const struct workload *workload, struct collector *collector,
		  const char *log_name, struct http_counts *counts)
{
	OWNED(session) session = session_start(
		project, workload, (struct job_options){.tree = TREE_TRACED, .log_name = log_name});
	g_autoptr(GError) error = NULL;

	if (session->server) {
		collector_set_server(collector, session->server->supervisor);
		if (!session_await_server(session, has_loaded, collector, &error))
			die("%s", error->message);
		collector_set_phase(collector, PHASE_SERVING);
	}
	if (!session_serve(session, counts, &error))
		die("nothing was stored, since %s", error->message);
	progress("Stopping the server");
	g_clear_pointer(&session->client, job_free);
	if (session->server)
		collector_set_phase(collector, PHASE_SHUTDOWN);
}

struct training_summary training_run(struct project *project, const struct workload *workload,
				     uint64_t budget_events, const char *log_name)
{
	if (project->pgo) {
		profiling_run(project, workload, log_name);
		if (!build_is_ready(project, TREE_TRACED))
			build_refresh(project, TREE_TRACED);
	}
	if (!build_is_ready(project, TREE_TRACED))
		die("there is no traced build here; run 'slicer instrument SRC' first");

	g_autofree char *channel = build_channel(project, TREE_TRACED);
	struct collector *collector =
		collector_start(channel, workload->start ? PHASE_START_UP : PHASE_SERVING, budget_events,
				jobs_are_mounted(project) ? NULL : project->source, project->state);
	struct http_counts counts;

	serve(project, workload, collector, log_name, &counts);
	progress("Storing the traces");

	OWNED(collection) collection = collector_finish(collector);

	check_collection(collection, workload->start);
	name_sites(collection, project);
	store_add_run(project->store, project->grain, collection->run);
	if (counts.matched * 2 < counts.comparable)
		warn("most statuses differ from the log's, so the layout may favour the wrong code; check "
		     "the server's configuration and documents");

	struct training_summary summary = summarize(collection);

	summary.requests = counts;
	return summary;
}
