/* Opening the database, migrating it, and its settings. */
#include "store/query.h"

#include "common/diag.h"
#include "common/embed.h"

#include <sys/stat.h>

/* As in schema.sql. */
enum { APPLICATION_ID = 0x536c6963, SCHEMA_VERSION = 2 };
enum { BUSY_TIMEOUT_MS = 5000 };

extern const char schema_sql[], format_2_sql[];
EMBED(schema_sql, "schema.sql");
EMBED(format_2_sql, "store/format-2.sql");

/* Each leads from the format of its index to the next. */
static const char *const migrations[SCHEMA_VERSION] = {[1] = format_2_sql};

bool store_exists(const char *path)
{
	struct stat status;

	return stat(path, &status) == 0 && status.st_size > 0;
}

static void run_script(struct store *store, const char *sql)
{
	if (sqlite3_exec(store->database, sql, NULL, NULL, NULL) != SQLITE_OK)
		query_die(store);
}

/* A migration is part of the command's transaction, so a command that fails leaves the old format. */
static void bring_up_to_date(struct store *store)
{
	int64_t version = QUERY(store, "PRAGMA user_version", "");

	if (QUERY(store, "PRAGMA application_id", "") != APPLICATION_ID)
		die("'%s' is another program's database; name another file with --layout", store->path);
	if (version < 1 || version > SCHEMA_VERSION)
		die("'%s' has format %" G_GINT64_FORMAT
		    ", and this Slicer reads formats 1 to %d; upgrade Slicer",
		    store->path, version, SCHEMA_VERSION);
	if (!QUERY(store, "SELECT quick_check = 'ok' FROM pragma_quick_check(1)", ""))
		die("'%s' is damaged; restore it, or remove it and start again", store->path);
	for (; version < SCHEMA_VERSION; version++)
		run_script(store, migrations[version]);
}

static void statement_free(void *statement)
{
	sqlite3_finalize(statement);
}

/* An absolute path is never taken for ":memory:" or a URI. An empty one gives a temporary database. */
static struct store *store_new(const char *name, const char *path)
{
	struct store *store = g_new0(struct store, 1);
	g_autofree char *absolute = *path ? g_canonicalize_filename(path, NULL) : g_strdup("");

	store->path = g_strdup(name);
	store->statements = g_hash_table_new_full(NULL, NULL, NULL, statement_free);
	if (sqlite3_open(absolute, &store->database) != SQLITE_OK)
		query_die(store);
	sqlite3_busy_timeout(store->database, BUSY_TIMEOUT_MS);
	QUERY(store, "PRAGMA foreign_keys = ON", "");
	return store;
}

struct store *store_open(const char *path)
{
	struct store *store = store_new(path, path);

	QUERY(store, "BEGIN IMMEDIATE", "");
	if (store_exists(path))
		bring_up_to_date(store);
	else
		run_script(store, schema_sql);
	return store;
}

/* A private copy can be migrated, and holds no lock. */
struct store *store_open_to_read(const char *path)
{
	if (!store_exists(path))
		die("there is no layout database '%s'", path);

	OWNED(store) original = store_new(path, path);
	struct store *copy = store_new(path, "");

	QUERY(original, "BEGIN", "");
	QUERY(original, "PRAGMA schema_version", "");

	sqlite3_backup *backup = sqlite3_backup_init(copy->database, "main", original->database, "main");

	sqlite3_backup_step(backup, -1);
	if (sqlite3_backup_finish(backup) != SQLITE_OK)
		query_die(copy);
	bring_up_to_date(copy);
	return copy;
}

void store_commit(struct store *store)
{
	QUERY(store, "COMMIT", "");
}

void store_free(struct store *store)
{
	g_hash_table_unref(store->statements);
	sqlite3_close(store->database);
	g_free(store->path);
	g_free(store);
}

char *store_get_setting(struct store *store, const char *name)
{
	sqlite3_stmt *rows = query_begin(store, "SELECT value FROM setting WHERE name = ?", "t", name);
	const char *value = NULL;

	while (query_step(store, rows))
		value = query_text(rows, 0);
	return g_strdup(value);
}

void store_set_setting(struct store *store, const char *name, const char *value)
{
	QUERY(store, "REPLACE INTO setting VALUES (?, ?)", "tt", name, value);
}
