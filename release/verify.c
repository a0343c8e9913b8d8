#include "release/verify.h"

#include "common/diag.h"
#include "common/each.h"
#include "common/files.h"
#include "driver/build.h"
#include "release/figures.h"
#include "release/trial.h"
#include "release/verdict.h"
#include "store/store.h"

#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>

enum { CONFIRMING_RUNS = 10, CONFIRMING_ROUNDS = 20 };

struct verification {
	const struct project *project;
	const struct workload *workload;
	GPtrArray *layouts;
	struct answers *answers;
	GArray *trials;
	GError *failure; /* of the optimized tree */
	bool plain_crashes;
};

/* How a file entered the page cache decides how much of it gets mapped. */
static void evict_files(const struct verification *work, enum tree tree)
{
	FOR_EACH_POINTER (struct layout, layout, work->layouts) {
		g_autofree char *path = project_path(work->project, tree_names[tree], layout->file, NULL);
		int descriptor = open(path, O_RDONLY | O_CLOEXEC);

		fdatasync(descriptor);
		posix_fadvise(descriptor, 0, 0, POSIX_FADV_DONTNEED);
		close(descriptor);
	}
}

static void try_tree(struct verification *work, enum tree tree, bool is_cold)
{
	struct trial trial = {.tree = tree, .is_cold = is_cold, .answers = work->answers};
	g_autoptr(GError) error = NULL;

	progress("Verifying: run %u", work->trials->len + 1);
	if (is_cold)
		evict_files(work, tree);
	if (trial_run(&trial, work->project, work->workload, &error))
		g_array_append_val(work->trials, trial);
	else if (tree == TREE_OPTIMIZED)
		work->failure = g_steal_pointer(&error);
	else
		die("cannot verify, since the plain build fails: %s", error->message);
	work->plain_crashes |= tree == TREE_PLAIN && trial.has_crashed;
	if (trial.has_crashed && !work->plain_crashes && !work->failure)
		g_set_error(&work->failure, SLICER_ERROR, 0, "its server crashed, though all was answered");
}

/* A word that varies may not have done so in the plain build yet. And among thousands of answers that vary,
 * some rare variation falls on most of a few optimized runs by chance, but not on most of many. */
static struct judgement confirm_differences(struct verification *work)
{
	struct judgement judgement = answers_judge(work->answers);

	for (int run = 0; run < CONFIRMING_RUNS + CONFIRMING_ROUNDS && judgement.different && !work->failure;
	     run++) {
		if (run >= CONFIRMING_RUNS && !judgement.discounted)
			break;
		if (run >= CONFIRMING_RUNS)
			try_tree(work, TREE_OPTIMIZED, false);
		try_tree(work, TREE_PLAIN, false);
		judgement = answers_judge(work->answers);
	}
	return judgement;
}

/* Plain runs come first and last, so whatever follows the clock varies between them too. */
static struct judgement run_rounds(struct verification *work, int64_t rounds)
{
	for (int64_t round = 0; round < rounds && !work->failure; round++) {
		bool is_cold = round < rounds * 2 / 5;

		try_tree(work, TREE_PLAIN, is_cold);
		try_tree(work, TREE_OPTIMIZED, is_cold);
	}
	try_tree(work, TREE_PLAIN, false);

	guint measured_count = work->trials->len;
	struct judgement judgement = confirm_differences(work);

	g_array_set_size(work->trials, measured_count);
	return judgement;
}

/* The first line goes into the history, so it holds no URL and no answer. */
static char *describe_difference(const struct verification *work, const struct judgement *judgement)
{
	if (work->failure)
		return g_strconcat("the optimized build fails where the plain one does not: ",
				   work->failure->message, NULL);

	g_autofree char *plain = project_path(work->project, "logs", "plain.answer", NULL);
	g_autofree char *optimized = project_path(work->project, "logs", "optimized.answer", NULL);
	g_autofree char *question =
		judgement->line
			? g_strdup_printf("the request on line %" PRIu64 " of its log", judgement->line)
			: g_strdup("the command");
	bool is_kept = judgement->plain && judgement->optimized;

	if (is_kept) {
		file_write_bytes(plain, judgement->plain);
		file_write_bytes(optimized, judgement->optimized);
	}
	return g_strdup_printf("the optimized build gives a different answer to %s%s", question,
			       is_kept ? "; compare .slicer/logs/plain.answer with optimized.answer" : "");
}

static void check_trees(const struct project *project)
{
	if (!build_is_ready(project, TREE_PLAIN) || !build_is_ready(project, TREE_OPTIMIZED))
		die("there is no optimized build here; run 'slicer build' first");
	if (build_recipe(project, TREE_PLAIN) != build_recipe(project, TREE_OPTIMIZED))
		die("the plain and optimized builds are of different sources; run 'slicer build' again");
}

json_t *verify_run(const struct project *project, struct workload *workload, int64_t rounds)
{
	check_trees(project);
	if (workload->traffic)
		workload->traffic->options.http.duration_s = 0;

	g_autoptr(GPtrArray) layouts = store_load_layouts(project->store);
	g_autoptr(GArray) trials = g_array_new(FALSE, FALSE, sizeof(struct trial));
	OWNED(answers) answers = answers_new();
	struct verification work = {project, workload, layouts, answers, trials, NULL, false};
	struct judgement judgement = run_rounds(&work, rounds);
	json_t *figures = figures_compare(trials);
	g_autofree char *difference =
		work.failure || judgement.different ? describe_difference(&work, &judgement) : NULL;
	json_t *verdict =
		json_pack("{ss so* sb s{si si si} so}", "result",
			  difference                   ? "different"
			  : figures_show_gain(figures) ? "gain"
						       : "no-gain",
			  "error", json_text(difference), "held_out",
			  trial_part(workload->traffic) == PART_HELD_OUT, "answers", "compared",
			  judgement.compared, "different", MAX(judgement.different, work.failure != NULL),
			  "discounted", judgement.discounted, "figures", figures);

	g_clear_error(&work.failure);
	verdict_save(verdict);
	return verdict;
}

char *verify_find_plain_crash(const struct project *project, const struct workload *workload)
{
	OWNED(answers) answers = answers_new();
	struct trial trial = {.tree = TREE_PLAIN, .answers = answers};
	g_autoptr(GError) error = NULL;

	if (trial_run(&trial, project, workload, &error) || !trial.has_crashed)
		return NULL;
	return g_strconcat("the plain build of this source crashes: ", error->message, NULL);
}
