#include "release/trial.h"

#include "common/each.h"
#include "common/files.h"
#include "common/process.h"
#include "common/residency.h"

enum { COMMAND_POLL_MS = 2, SLOWEST_POLL_MS = 200 };

enum sample_part trial_part(const struct traffic *traffic)
{
	return traffic && traffic->sample->parts[PART_HELD_OUT]->len ? PART_HELD_OUT : PART_TRAINING;
}

static void hear_response(void *context, const struct request *request, const GString *head,
			  const GString *body)
{
	const struct trial *trial = context;

	answers_add(trial->answers, request, request->line, trial->tree == TREE_OPTIMIZED,
		    (const GString *[]){head, body});
}

/* Where no mount can be had, a program sees which tree it is in. */
static void hear_command(const struct trial *trial, const struct session *session)
{
	g_autoptr(GBytes) log = file_read(session->client->log);
	g_autoptr(GString) output =
		g_string_new_len(g_bytes_get_data(log, NULL), (gssize)g_bytes_get_size(log));
	g_autoptr(GString) status = g_string_new(NULL);
	g_autofree char *tree = project_path(session->project, tree_names[trial->tree], NULL);

	g_string_replace(output, tree, session->project->source, 0);
	answers_add(trial->answers, session->workload, 0, trial->tree == TREE_OPTIMIZED,
		    (const GString *[]){status, output});
}

static bool is_built_here(const char *path, const void *data)
{
	const struct project *project = data;

	return path_below(path, project->source) || path_below(path, project->state);
}

static void look_at_residency(struct trial *trial, const struct session *session)
{
	g_autoptr(GArray) processes = process_descendants(session_subject(session)->supervisor);
	uint64_t resident_kib = 0;

	FOR_EACH (struct process, process, processes)
		resident_kib += residency_read(process->id, is_built_here, session->project).proportional_kib;
	trial->resident_kib = MAX(trial->resident_kib, resident_kib);
}

/* A command, or a worker that serves it, takes its mappings with it when it ends. */
static bool run_command(struct trial *trial, struct session *session, GError **error)
{
	session_start_command(session);
	for (int poll_ms = COMMAND_POLL_MS; trial->is_cold && !job_wait(session->client, poll_ms);
	     poll_ms = MIN(poll_ms + 1, SLOWEST_POLL_MS))
		look_at_residency(trial, session);
	if (!session_await_command(session, error))
		return false;
	hear_command(trial, session);
	return true;
}

bool trial_run(struct trial *trial, const struct project *project, const struct workload *workload,
	       GError **error)
{
	OWNED(session) session = session_start(
		project, workload,
		(struct job_options){.tree = trial->tree, .log_name = "command", .is_counted = true});
	struct http_counts counts;
	bool is_done = session_await_server(session, NULL, NULL, error) &&
		       session_send(session, trial_part(workload->traffic),
				    &(struct http_listener){hear_response, trial}, &counts, error) &&
		       (!workload->command || run_command(trial, session, error));

	if (is_done && trial->is_cold)
		look_at_residency(trial, session);
	if (is_done)
		trial->usage = job_stop(session_subject(session));
	trial->has_crashed = session_has_crashed(session);
	return is_done;
}
