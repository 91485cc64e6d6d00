/* The C interface. It follows the C++ one, whose headers say more about each call.
 *
 * A call that can fail returns NULL or an error, which the caller frees. Handles may be freed in any
 * order, and freeing NULL does nothing. A database is thread-safe. A connection and what it made
 * belong to one thread at a time, except for sortie_cancel. Text is UTF-8. */
#ifndef SORTIE_SORTIE_H
#define SORTIE_SORTIE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

typedef struct sortie_error sortie_error;
typedef struct sortie_database sortie_database;
typedef struct sortie_connection sortie_connection;
typedef struct sortie_statement sortie_statement;
typedef struct sortie_result sortie_result;

/* Of the Arrow C stream interface. Any Arrow library defines it. */
struct ArrowArrayStream;

typedef enum sortie_kind {
    SORTIE_NULL = 0,
    SORTIE_BOOLEAN = 1,   /* in `integer`: 0 or 1 */
    SORTIE_INTEGER = 2,   /* in `integer` */
    SORTIE_DOUBLE = 3,    /* in `real` */
    SORTIE_TEXT = 4,      /* in `data` and `size`, with no terminator; any value has a text form */
    SORTIE_BYTES = 5,     /* in `data` and `size` */
    SORTIE_DATE = 6,      /* in `integer`: days since 1970 */
    SORTIE_TIMESTAMP = 7, /* in `integer`: microseconds since 1970 */
    SORTIE_INTERVAL = 8   /* in `integer`: microseconds */
} sortie_kind;

typedef struct sortie_value {
    sortie_kind kind;
    int64_t integer;
    double real;
    const char* data;
    size_t size;
} sortie_value;

const char* sortie_version(void);

/* The texts last as long as the error. The position is a byte offset in the SQL, or -1. */
const char* sortie_error_sqlstate(const sortie_error* error);
const char* sortie_error_message(const sortie_error* error);
const char* sortie_error_hint(const sortie_error* error);
int64_t sortie_error_position(const sortie_error* error);
void sortie_error_free(sortie_error* error);

/* A NULL path means a temporary database. `options` is NULL, or names and values in turn and then NULL.
 * The names are those of the settings, "read_only" and "file_access"; these two take "on" or "off". */
sortie_error* sortie_open(const char* path, const char* const* options, sortie_database** database);
void sortie_database_free(sortie_database* database);

sortie_error* sortie_connect(sortie_database* database, sortie_connection** connection);
/* Rolls back an open transaction. */
void sortie_connection_free(sortie_connection* connection);
/* Safe from any thread, and in a signal handler. */
void sortie_cancel(sortie_connection* connection);

/* Runs a script to its end, or to its first failure. */
sortie_error* sortie_execute(sortie_connection* connection, const char* sql);
/* Runs one statement, whose parameters $1, $2, ... are the values. */
sortie_error* sortie_query(sortie_connection* connection, const char* sql, const sortie_value* values,
                           size_t count, sortie_result** result);

sortie_error* sortie_prepare(sortie_connection* connection, const char* sql, sortie_statement** statement);
sortie_error* sortie_run(sortie_statement* statement, const sortie_value* values, size_t count,
                         sortie_result** result);
void sortie_statement_free(sortie_statement* statement);

/* Columns count from 0. The texts last as long as the result, and are NULL past the last column.
 * A type is spelt as in PostgreSQL. */
size_t sortie_column_count(const sortie_result* result);
const char* sortie_column_name(const sortie_result* result, size_t column);
const char* sortie_column_type(const sortie_result* result, size_t column);
/* Moves to the next row, the first at first. */
sortie_error* sortie_next(sortie_result* result, bool* has_row);
/* Reads a column of the row as `kind`. A NULL comes back as SORTIE_NULL. `data` lasts until the next row. */
sortie_error* sortie_get(sortie_result* result, size_t column, sortie_kind kind, sortie_value* value);
/* The rows that the statement changed or copied, or that have been read so far. */
uint64_t sortie_row_count(const sortie_result* result);
void sortie_result_free(sortie_result* result);

/* Makes `stream` give the rest of the result's rows, and frees the result, even on failure. The stream
 * counts as part of the connection. The arrays that it gives are the caller's, and outside memory_limit. */
sortie_error* sortie_export_arrow(sortie_result* result, struct ArrowArrayStream* stream);
/* Lets SQL read a stream, once, as the table `name`. Takes the stream over, even on failure.
 * `estimated_rows` helps to size memory; 0 means unknown. */
sortie_error* sortie_import_arrow(sortie_connection* connection, const char* name,
                                  struct ArrowArrayStream* stream, uint64_t estimated_rows);
sortie_error* sortie_drop_source(sortie_connection* connection, const char* name);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
