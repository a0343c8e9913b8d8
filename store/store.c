/* Opening the database, its settings and its layout. */
#include "store/query.h"

#include "common/diag.h"
#include "common/each.h"
#include "common/unit.h"

#include <sys/stat.h>

/* As in schema.sql. */
enum { APPLICATION_ID = 0x536c6963, SCHEMA_VERSION = 1 };
enum { BUSY_TIMEOUT_MS = 5000 };

extern const char schema_sql[];
__asm__(".pushsection .rodata\nschema_sql: .incbin \"schema.sql\"\n.byte 0\n.popsection");

bool store_exists(const char *path)
{
	struct stat status;

	return stat(path, &status) == 0 && status.st_size > 0;
}

static void check_format(struct store *store)
{
	int64_t version = QUERY(store, "PRAGMA user_version", "");

	if (QUERY(store, "PRAGMA application_id", "") != APPLICATION_ID)
		die("'%s' is another program's database; name another file with --layout", store->path);
	if (version != SCHEMA_VERSION)
		die("'%s' has format %" G_GINT64_FORMAT ", and this Slicer reads format %d; upgrade Slicer",
		    store->path, version, SCHEMA_VERSION);
	if (!QUERY(store, "SELECT quick_check = 'ok' FROM pragma_quick_check(1)", ""))
		die("'%s' is damaged; restore it, or remove it and start again", store->path);
}

static void statement_free(void *statement)
{
	sqlite3_finalize(statement);
}

struct store *store_open(const char *path)
{
	struct store *store = g_new0(struct store, 1);
	/* An absolute path is never taken for ":memory:" or a URI. */
	g_autofree char *absolute = g_canonicalize_filename(path, NULL);

	store->path = g_strdup(path);
	store->statements = g_hash_table_new_full(NULL, NULL, NULL, statement_free);
	if (sqlite3_open(absolute, &store->database) != SQLITE_OK)
		query_die(store);
	sqlite3_busy_timeout(store->database, BUSY_TIMEOUT_MS);
	QUERY(store, "PRAGMA foreign_keys = ON", "");
	QUERY(store, "BEGIN IMMEDIATE", "");
	if (store_exists(absolute))
		check_format(store);
	else if (sqlite3_exec(store->database, schema_sql, NULL, NULL, NULL) != SQLITE_OK)
		query_die(store);
	return store;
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

void store_clear_layout(struct store *store)
{
	QUERY(store, "DELETE FROM placement", "");
}

void store_add_layout(struct store *store, const char *file, const GPtrArray *order)
{
	int64_t file_id = QUERY(store, "SELECT id FROM file WHERE path = ?", "t", file);
	int64_t position = 0;

	FOR_EACH_POINTER (struct unit, unit, order)
		QUERY(store, "INSERT INTO placement VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", "iitttiiiii",
		      file_id, position++, unit->object, unit->symbol, tier_names[unit->tier],
		      (int64_t)unit->group, (int64_t)unit->offset, (int64_t)unit->size_bytes,
		      (int64_t)unit->padding_bytes, (int64_t)unit->touches);
}
