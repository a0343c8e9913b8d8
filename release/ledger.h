/* What has been deployed, in .slicer/releases/ledger.json. It has a lock of its own and needs no database, so
 * a rollback works whatever else is going on. Names are interned. */
#pragma once

#include "release/release.h"

struct ledger {
	GPtrArray *steps; /* the names of the releases that were live, from the original to the present one */
	GArray *barred;   /* uint64_t: the recipes that a rollback took back */
	int64_t changed_s; /* when the present one became live, since 1970 */

	const char *staged; /* by the weekly job; or NULL */
	int64_t staged_us;

	/* What has been begun and not finished: at most one of these. */
	const char *deploying; /* the release that is to follow the steps; or NULL */
	unsigned returning_to; /* how many steps are to remain; or 0 */

	int lock; /* or -1 */
};

/* Takes no lock and writes nothing. The ledger is empty if there is none. */
struct ledger *ledger_read(void);
/* Waits for the lock, which lasts until ledger_free(). */
struct ledger *ledger_lock(void);
void ledger_free(struct ledger *ledger);
DEFINE_OWNED(ledger)

/* Whether some process holds the lock. */
bool ledger_is_locked(void);

void ledger_save(const struct ledger *ledger);

/* Saves the ledger without its oldest built steps, and removes the built releases that it no longer names,
 * except `spared`. */
void ledger_prune(struct ledger *ledger, const char *spared);

/* The last step, or NULL. */
const char *ledger_present(const struct ledger *ledger);
bool ledger_is_unfinished(const struct ledger *ledger);

bool ledger_bars(const struct ledger *ledger, uint64_t recipe);
void ledger_set_bar(struct ledger *ledger, uint64_t recipe, bool is_barred);
