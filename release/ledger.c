#include "release/ledger.h"

#include "common/bytes.h"
#include "common/diag.h"
#include "common/each.h"
#include "common/files.h"
#include "common/json.h"
#include "release/durable.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#define LEDGER_PATH RELEASES_FOLDER "/ledger.json"
#define LOCK_PATH RELEASES_FOLDER "/lock"

enum { KEPT_BUILT_STEPS = 5 };

static const char *get_name(const json_t *value)
{
	return json_is_string(value) ? text_intern(json_string_value(value)) : NULL;
}

static bool unpack(struct ledger *ledger, const json_t *saved)
{
	const json_t *steps = json_object_get(saved, "steps"), *barred = json_object_get(saved, "barred");

	for (size_t i = 0; i < json_array_size(steps); i++)
		g_ptr_array_add(ledger->steps, (void *)get_name(json_array_get(steps, i)));
	for (size_t i = 0; i < json_array_size(barred); i++)
		ledger_set_bar(ledger, json_integer_value(json_array_get(barred, i)), true);
	ledger->changed_s = json_integer_value(json_object_get(saved, "changed_s"));
	ledger->staged = get_name(json_object_get(saved, "staged"));
	ledger->staged_us = json_integer_value(json_object_get(saved, "staged_us"));
	ledger->deploying = get_name(json_object_get(saved, "deploying"));
	ledger->returning_to = json_integer_value(json_object_get(saved, "returning_to"));
	return json_is_array(steps) && !g_ptr_array_find(ledger->steps, NULL, NULL) &&
	       (ledger->returning_to < ledger->steps->len || !ledger_is_unfinished(ledger));
}

struct ledger *ledger_read(void)
{
	struct ledger *ledger = g_new(struct ledger, 1);
	bool exists = access(LEDGER_PATH, F_OK) == 0 || errno != ENOENT;
	json_auto_t *saved = json_load_file(LEDGER_PATH, 0, NULL);

	*ledger = (struct ledger){.steps = g_ptr_array_new(),
				  .barred = g_array_new(FALSE, FALSE, sizeof(uint64_t)),
				  .lock = -1};
	if (exists && !unpack(ledger, saved))
		die("'" LEDGER_PATH
		    "' is unreadable or damaged; the files of each release are still beside it");
	return ledger;
}

struct ledger *ledger_lock(void)
{
	folder_make(RELEASES_FOLDER);

	int lock = open(LOCK_PATH, O_RDWR | O_CREAT | O_CLOEXEC, DEFFILEMODE);

	if (ledger_is_locked())
		warn("waiting for another deployment or rollback to end");
	if (lock < 0 ||
	    TEMP_FAILURE_RETRY(fcntl(lock, F_OFD_SETLKW, &(struct flock){.l_type = F_WRLCK})) != 0)
		die("cannot lock '" LOCK_PATH "': %s", g_strerror(errno));

	struct ledger *ledger = ledger_read();

	ledger->lock = lock;
	return ledger;
}

bool ledger_is_locked(void)
{
	int descriptor = open(LOCK_PATH, O_RDONLY | O_CLOEXEC);
	struct flock holder = {.l_type = F_RDLCK};

	if (descriptor < 0)
		return false;

	bool is_locked = fcntl(descriptor, F_OFD_GETLK, &holder) == 0 && holder.l_type != F_UNLCK;

	close(descriptor);
	return is_locked;
}

void ledger_free(struct ledger *ledger)
{
	if (ledger->lock >= 0)
		close(ledger->lock);
	g_ptr_array_unref(ledger->steps);
	g_array_unref(ledger->barred);
	g_free(ledger);
}

void ledger_save(const struct ledger *ledger)
{
	json_t *steps = json_array(), *barred = json_array();

	FOR_EACH_POINTER (char, name, ledger->steps)
		json_array_append_new(steps, json_string(name));
	FOR_EACH (json_int_t, recipe, ledger->barred)
		json_array_append_new(barred, json_integer(*recipe));

	json_auto_t *saved = json_pack("{so so sI ss? sI ss? sI}", "steps", steps, "barred", barred,
				       "changed_s", (json_int_t)ledger->changed_s, "staged", ledger->staged,
				       "staged_us", (json_int_t)ledger->staged_us, "deploying",
				       ledger->deploying, "returning_to", (json_int_t)ledger->returning_to);
	g_autofree char *text = json_dumps(saved, JSON_STYLE);

	durable_write(LEDGER_PATH, text, strlen(text), DEFFILEMODE);
}

static void forget_old_steps(struct ledger *ledger)
{
	unsigned built_count = 0;

	for (unsigned i = ledger->steps->len; i-- > 0;)
		if (release_is_built(ledger->steps->pdata[i]) && ++built_count > KEPT_BUILT_STEPS)
			g_ptr_array_remove_index(ledger->steps, i);
}

void ledger_prune(struct ledger *ledger, const char *spared)
{
	g_autoptr(GPtrArray) folders = folder_list(RELEASES_FOLDER);

	/* An unfinished rollback counts steps. */
	if (!ledger->returning_to)
		forget_old_steps(ledger);
	ledger_save(ledger);
	FOR_EACH_POINTER (char, folder, folders) {
		const char *name = text_intern(path_below(folder, RELEASES_FOLDER));

		if (release_is_built(name) && name != spared && name != ledger->staged &&
		    name != ledger->deploying && !g_ptr_array_find(ledger->steps, name, NULL))
			path_remove(folder);
	}
}

const char *ledger_present(const struct ledger *ledger)
{
	return ledger->steps->len ? ledger->steps->pdata[ledger->steps->len - 1] : NULL;
}

bool ledger_is_unfinished(const struct ledger *ledger)
{
	return ledger->deploying || ledger->returning_to;
}

static const uint64_t *find_bar(const struct ledger *ledger, uint64_t recipe)
{
	FOR_EACH (uint64_t, barred, ledger->barred)
		if (*barred == recipe)
			return barred;
	return NULL;
}

bool ledger_bars(const struct ledger *ledger, uint64_t recipe)
{
	return find_bar(ledger, recipe);
}

void ledger_set_bar(struct ledger *ledger, uint64_t recipe, bool is_barred)
{
	const uint64_t *bar = find_bar(ledger, recipe);

	if (is_barred && !bar)
		g_array_append_val(ledger->barred, recipe);
	else if (!is_barred && bar)
		g_array_remove_index(ledger->barred, bar - &g_array_index(ledger->barred, uint64_t, 0));
}
