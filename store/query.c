#include "store/query.h"

#include "common/bytes.h"
#include "common/diag.h"

void query_die(const struct store *store)
{
	switch (sqlite3_errcode(store->database)) {
	case SQLITE_NOTADB:
		die("'%s' is not a layout database; name another file with --layout", store->path);
	case SQLITE_CORRUPT:
		die("'%s' is damaged; restore it, or remove it and start again", store->path);
	case SQLITE_BUSY:
		die("'%s' is in use by another program; try again when that has finished", store->path);
	default:
		die("cannot use '%s': %s", store->path, sqlite3_errmsg(store->database));
	}
}

sqlite3_stmt *query_begin(struct store *store, const char *sql, const char *types, ...)
{
	sqlite3_stmt *statement = g_hash_table_lookup(store->statements, sql);
	va_list values;

	if (!statement) {
		if (sqlite3_prepare_v2(store->database, sql, -1, &statement, NULL) != SQLITE_OK)
			query_die(store);
		g_hash_table_insert(store->statements, (void *)sql, statement);
	}
	sqlite3_reset(statement);
	va_start(values, types);
	for (int i = 0; types[i]; i++) {
		if (types[i] == 'i') {
			sqlite3_bind_int64(statement, i + 1, va_arg(values, int64_t));
		} else if (types[i] == 'r') {
			sqlite3_bind_double(statement, i + 1, va_arg(values, double));
		} else if (types[i] == 't') {
			sqlite3_bind_text(statement, i + 1, va_arg(values, const char *), -1, SQLITE_STATIC);
		} else {
			size_t size_bytes = 0;
			const void *data = g_bytes_get_data(va_arg(values, GBytes *), &size_bytes);

			sqlite3_bind_blob64(statement, i + 1, data, size_bytes, SQLITE_STATIC);
		}
	}
	va_end(values);
	return statement;
}

bool query_step(struct store *store, sqlite3_stmt *statement)
{
	int status = sqlite3_step(statement);

	if (status != SQLITE_ROW && status != SQLITE_DONE)
		query_die(store);
	return status == SQLITE_ROW;
}

int64_t query_finish(struct store *store, sqlite3_stmt *statement)
{
	int64_t value = 0;

	while (query_step(store, statement))
		value = sqlite3_column_int64(statement, 0);
	return value;
}

const char *query_text(sqlite3_stmt *statement, int column)
{
	const char *text = (const char *)sqlite3_column_text(statement, column);

	return text_intern(text ? text : "");
}
