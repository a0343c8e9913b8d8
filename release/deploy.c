/* Deploying and rolling back. Each goes: keep what is live, prepare the swap, note the intent in the ledger,
 * turn, reload, note the outcome. Whichever comes next finishes one that was interrupted. */
#include "release/deploy.h"

#include "common/bytes.h"
#include "common/diag.h"
#include "common/each.h"
#include "common/files.h"
#include "release/ledger.h"
#include "release/reload.h"
#include "release/swap.h"

#include <errno.h>
#include <unistd.h>

void deploy_check(const struct deploy_options *options)
{
	if (!options->target)
		die("nothing says where to deploy; set '[deploy] target' in slicer.conf to the live program");

	g_autofree char *live = swap_resolve(options->target);

	if (!live || !g_file_test(live, G_FILE_TEST_IS_REGULAR))
		die("the target '%s' is %s; Slicer replaces an installed program, so install it once as "
		    "usual",
		    options->target, live ? "no regular file" : "missing");

	g_autofree char *folder = g_path_get_dirname(live);
	g_autofree char *state = path_resolve(STATE_FOLDER);

	if (path_below(live, state))
		die("the target '%s' lies inside " STATE_FOLDER ", which Slicer rewrites", options->target);
	if (access(folder, W_OK) != 0)
		die("cannot deploy into '%s': %s", folder, g_strerror(errno));
}

static void add_live_files(struct release *snapshot, const struct release *release)
{
	FOR_EACH (struct release_file, file, release->files)
		if (path_exists(file->live))
			release_add(snapshot, file->live, file->live);
}

/* Saves the files that are live at the paths of two releases, unless they are just those of `expected`, which
 * is NULL before the first deployment. Returns the name of what it saved, or NULL. */
static const char *keep_live_files(const struct release *expected, const struct release *coming)
{
	OWNED(release) snapshot = release_new(expected ? RELEASE_FOUND : RELEASE_ORIGINAL, 0, coming->target);
	const char *replaced = expected ? release_find_difference(expected) : NULL;

	add_live_files(snapshot, coming);
	if (expected)
		add_live_files(snapshot, expected);
	if (!snapshot->files->len || (expected && !replaced && snapshot->files->len == expected->files->len))
		return NULL;
	release_save(snapshot);
	if (replaced)
		warn("'%s' was changed by someone else; what was live is kept in " RELEASES_FOLDER "/%s",
		     replaced, snapshot->name);
	return snapshot->name;
}

static void conclude(struct ledger *ledger, const struct release *swapped)
{
	ledger->deploying = NULL;
	ledger->returning_to = 0;
	ledger_save(ledger);
	swap_clean(swapped);
}

static void conclude_deployment(struct ledger *ledger, const struct release *release)
{
	g_ptr_array_add(ledger->steps, (void *)release->name);
	ledger->changed_s = g_get_real_time() / G_USEC_PER_SEC;
	ledger_set_bar(ledger, release->recipe, false);
	conclude(ledger, release);
}

/* The release's files are live. Dies after going back, if the server will not run on them. */
static void prove_deployment(struct ledger *ledger, const struct deploy_options *options,
			     const struct release *release)
{
	g_autofree char *failure = reload_and_check(options);

	if (!failure) {
		conclude_deployment(ledger, release);
		return;
	}
	keep_live_files(release, release);
	swap_turn(release, SWAP_OLD);

	g_autofree char *again = reload_and_check(options);

	conclude(ledger, release);
	die("%srolled back to %s, because with %s %s%s%s", again ? "the server needs attention: " : "",
	    ledger_present(ledger), release->name, failure, again ? "\nWith the old files back, " : "",
	    again ?: "");
}

/* The files that were live when the ledger had `count` steps. A module that only a later release replaced is
 * in the step saved just before that release. */
static struct release *gather_step(const struct ledger *ledger, unsigned count)
{
	struct release *gathered = release_load(ledger->steps->pdata[count - 1]);

	for (unsigned i = count; i < ledger->steps->len; i++) {
		OWNED(release) later = release_load(ledger->steps->pdata[i]);

		FOR_EACH (struct release_file, file, later->files)
			release_add(gathered, file->live, file->copy);
	}
	/* A module that has been uninstalled stays so. */
	for (unsigned i = gathered->files->len; i-- > 1;)
		if (!path_exists(g_array_index(gathered->files, struct release_file, i).live))
			g_array_remove_index(gathered->files, i);
	return gathered;
}

/* The earlier files are live, and stay so whatever the server does: the operator asked for them. Returns what
 * went wrong, or NULL. */
static char *finish_rollback(struct ledger *ledger, const struct deploy_options *options,
			     const struct release *earlier)
{
	char *failure = reload_and_check(options);

	g_ptr_array_set_size(ledger->steps, (int)ledger->returning_to);
	ledger->changed_s = g_get_real_time() / G_USEC_PER_SEC;
	conclude(ledger, earlier);
	return failure;
}

static void die_if_unwell(const struct ledger *ledger, char *failure)
{
	if (failure)
		die("the files of %s are live again, but %s", ledger_present(ledger), failure);
}

/* Returns whether the earlier files had been made live. */
static bool resume_rollback(struct ledger *ledger, const struct deploy_options *options)
{
	OWNED(release) earlier = gather_step(ledger, ledger->returning_to);

	warn("finishing an interrupted rollback to %s", earlier->name);
	swap_settle(earlier);
	if (release_find_difference(earlier)) {
		conclude(ledger, earlier);
		return false;
	}
	die_if_unwell(ledger, finish_rollback(ledger, options, earlier));
	return true;
}

/* Returns whether the files from before it are live. */
static bool resume_deployment(struct ledger *ledger, const struct deploy_options *options, bool is_wanted)
{
	OWNED(release) release = release_load(ledger->deploying);
	OWNED(release) before = release_load(ledger_present(ledger));

	warn("finishing an interrupted deployment of %s", release->name);
	swap_settle(release);
	if (!release_find_difference(before)) {
		/* It may have been going back, with the server still on the new files. */
		char *failure = reload_and_check(options);

		if (!is_wanted)
			ledger_set_bar(ledger, release->recipe, true);
		conclude(ledger, release);
		die_if_unwell(ledger, failure);
		return true;
	}
	if (is_wanted && !release_find_difference(release))
		prove_deployment(ledger, options, release);
	else
		conclude_deployment(ledger, release);
	return false;
}

static bool is_live(const struct ledger *ledger, const struct release *release)
{
	return !ledger_is_unfinished(ledger) && ledger_present(ledger) == release->name &&
	       !release_find_difference(release);
}

static void begin_deployment(struct ledger *ledger, const struct release *release)
{
	OWNED(release) present = ledger->steps->len ? release_load(ledger_present(ledger)) : NULL;
	const char *kept = keep_live_files(present, release);

	swap_prepare(release);
	if (kept)
		g_ptr_array_add(ledger->steps, (void *)kept);
	ledger->deploying = release->name;
	ledger_save(ledger);
	swap_turn(release, SWAP_NEW);
}

void deploy_release(const struct deploy_options *options, const char *name)
{
	deploy_check(options);

	OWNED(ledger) ledger = ledger_lock();
	OWNED(release) release = release_load(name);

	if (!g_str_equal(release->target, options->target))
		die("the release '%s' was staged for another target than '%s'", name, options->target);
	if (ledger->returning_to)
		resume_rollback(ledger, options);
	if (ledger->deploying)
		resume_deployment(ledger, options, true);
	/* The weekly job asked before it built, but a rollback may have come since. */
	if (!options->is_by_hand && ledger_bars(ledger, release->recipe))
		die("this build was rolled back; 'slicer deploy' deploys it all the same");
	if (is_live(ledger, release)) {
		swap_clean(release);
	} else {
		begin_deployment(ledger, release);
		prove_deployment(ledger, options, release);
	}
	ledger_set_bar(ledger, release->recipe, false);
	ledger_prune(ledger, NULL);
}

/* Passes over steps that would change no file. */
static unsigned count_steps_to_keep(const struct ledger *ledger)
{
	for (unsigned count = ledger->steps->len - 1; count > 1; count--) {
		OWNED(release) earlier = gather_step(ledger, count);

		if (release_find_difference(earlier))
			return count;
	}
	return 1;
}

static void bar_steps_after(struct ledger *ledger, unsigned count)
{
	for (unsigned i = count; i < ledger->steps->len; i++) {
		OWNED(release) release = release_load(ledger->steps->pdata[i]);

		if (release_is_built(release->name))
			ledger_set_bar(ledger, release->recipe, true);
	}
}

static void return_to_step(struct ledger *ledger, const struct deploy_options *options, unsigned count)
{
	OWNED(release) present = release_load(ledger_present(ledger));
	OWNED(release) earlier = gather_step(ledger, count);

	keep_live_files(present, earlier);
	swap_prepare(earlier);
	bar_steps_after(ledger, count);
	ledger->returning_to = count;
	ledger_save(ledger);
	swap_turn(earlier, SWAP_NEW);
	die_if_unwell(ledger, finish_rollback(ledger, options, earlier));
}

char *deploy_roll_back(const struct deploy_options *options, bool to_original)
{
	if (!path_exists(RELEASES_FOLDER))
		die("there is nothing to roll back: nothing has been deployed from this folder");

	OWNED(ledger) ledger = ledger_lock();
	bool has_gone_back = (ledger->returning_to && resume_rollback(ledger, options)) ||
			     (ledger->deploying && resume_deployment(ledger, options, false));

	if (ledger->steps->len > 1 && (to_original || !has_gone_back))
		return_to_step(ledger, options, to_original ? 1 : count_steps_to_keep(ledger));
	else if (!has_gone_back)
		die("there is nothing to roll back: no release of Slicer's is live");
	return g_strdup(ledger_present(ledger));
}

bool deploy_is_live(const struct deploy_options *options, const char *name)
{
	OWNED(ledger) ledger = ledger_read();
	/* Any other may have been pruned. */
	OWNED(release) release =
		g_strcmp0(name, ledger_present(ledger)) == 0 && name ? release_load(name) : NULL;

	return release && g_strcmp0(release->target, options->target) == 0 && is_live(ledger, release);
}

bool deploy_is_barred(uint64_t recipe)
{
	OWNED(ledger) ledger = ledger_read();

	return ledger_bars(ledger, recipe);
}

static uint64_t hash_file(uint64_t seed, const char *path)
{
	return hash_bytes(seed, &(uint64_t){file_digest(path)}, sizeof(uint64_t));
}

uint64_t deploy_digest_live(const struct deploy_options *options)
{
	OWNED(ledger) ledger = ledger_read();
	OWNED(release) present = ledger->steps->len ? release_load(ledger_present(ledger)) : NULL;
	uint64_t digest = options->target ? hash_file(ledger_is_unfinished(ledger), options->target) : 0;

	if (present)
		FOR_EACH (struct release_file, file, present->files)
			digest = hash_file(digest, file->live);
	return digest;
}
