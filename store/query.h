/* Prepared statements with bound values, for the store's own files. */
#pragma once

#include "store/store.h"

#include <sqlite3.h>

struct store {
	sqlite3 *database;
	char *path;
	GHashTable *statements; /* by the address of their SQL */
};

/* Readies the literal `sql` with one value for each letter of `types`: i for int64_t, r for double, t for
 * text and b for GBytes. The statement belongs to the store, and the values must outlive its use. */
sqlite3_stmt *query_begin(struct store *store, const char *sql, const char *types, ...);
/* Moves to the next row; false after the last. */
bool query_step(struct store *store, sqlite3_stmt *statement);
/* Runs a statement to its end, and returns the first column of its last row, or 0. */
int64_t query_finish(struct store *store, sqlite3_stmt *statement);
#define QUERY(store, ...) query_finish(store, query_begin(store, __VA_ARGS__))

/* A text column, interned. */
const char *query_text(sqlite3_stmt *statement, int column);

static inline uint64_t query_count(sqlite3_stmt *statement, int column)
{
	return (uint64_t)sqlite3_column_int64(statement, column);
}

/* Dies with the database's latest error. */
G_NORETURN void query_die(const struct store *store);
