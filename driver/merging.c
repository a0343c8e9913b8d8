#include "driver/merging.h"

#include "common/diag.h"
#include "common/each.h"
#include "store/store.h"

static void adopt_settings(struct store *store, struct store *other)
{
	for (const char *const *name = (const char *const[]){"source", "command", "grain", NULL}; *name;
	     name++) {
		g_autofree char *own = store_get_setting(store, *name),
				*value = store_get_setting(other, *name);

		if (!own && value)
			store_set_setting(store, *name, value);
	}
}

static enum grain grain_of(struct store *store)
{
	g_autofree char *name = store_get_setting(store, "grain");

	return grain_named(name);
}

static void add_database(struct store *store, struct store *other, const char *path,
			 struct merge_summary *summary)
{
	adopt_settings(store, other);

	enum grain grain = grain_of(store);
	g_autoptr(GPtrArray) runs = store_load_runs(other, grain);

	if (!runs->len)
		die("'%s' holds no traces at %s grain, so nothing was merged", path, grain_names[grain]);
	FOR_EACH_POINTER (struct run, run, runs) {
		bool is_new = store_adopt_run(store, grain, run);

		summary->added_count += is_new;
		summary->known_count += !is_new;
	}
}

struct merge_summary merging_run(const char *layout, char *const *others)
{
	/* Opened first, since one of them may be `layout` itself, and a wrong name must leave no new file. */
	g_autoptr(GPtrArray) copies = g_ptr_array_new_with_free_func((GDestroyNotify)store_free);
	struct merge_summary summary = {0};

	for (char *const *path = others; *path; path++)
		g_ptr_array_add(copies, store_open_to_read(*path));

	OWNED(store) store = store_open(layout);

	for (guint i = 0; i < copies->len; i++)
		add_database(store, copies->pdata[i], others[i], &summary);
	store_age_runs(store, grain_of(store));
	store_commit(store);
	return summary;
}
