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
typedef struct sortie_appender sortie_appender;
/* These two are lent to a callback for the length of its call. */
typedef struct sortie_row sortie_row;
typedef struct sortie_writer sortie_writer;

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

/* Going in, `data` is borrowed only until the call that takes the value returns. */
typedef struct sortie_value {
    sortie_kind kind;
    int64_t integer;
    double real;
    const char* data;
    size_t size;
} sortie_value;

/* The SQL types that a function or a source can declare. */
typedef enum sortie_type {
    SORTIE_TYPE_BOOLEAN = 1,
    SORTIE_TYPE_SMALLINT = 2,
    SORTIE_TYPE_INTEGER = 3,
    SORTIE_TYPE_BIGINT = 4,
    SORTIE_TYPE_REAL = 5,
    SORTIE_TYPE_DOUBLE = 6,
    SORTIE_TYPE_NUMERIC = 7,
    SORTIE_TYPE_TEXT = 8,
    SORTIE_TYPE_BYTEA = 9,
    SORTIE_TYPE_DATE = 10,
    SORTIE_TYPE_TIMESTAMP = 11,
    SORTIE_TYPE_TIMESTAMPTZ = 12,
    SORTIE_TYPE_INTERVAL = 13,
    SORTIE_TYPE_ARRAY = 14, /* declared, it is an array of text */
    SORTIE_TYPE_UUID = 15,
    SORTIE_TYPE_TIME = 16,
    SORTIE_TYPE_CHAR = 17,
    SORTIE_TYPE_JSON = 18,
    SORTIE_TYPE_JSONB = 19
} sortie_type;

/* Of a source's column, only the first two count. */
typedef struct sortie_column {
    const char* name;
    sortie_type type;
    const char* type_name;
    bool not_null;
    const char* default_value;
} sortie_column;

const char* sortie_version(void);
/* The length of the first statement with its semicolon, or 0 if no semicolon ends one yet. */
size_t sortie_first_statement_length(const char* sql);

/* The texts last as long as the error. The position is a byte offset in the SQL, or -1. */
const char* sortie_error_sqlstate(const sortie_error* error);
const char* sortie_error_message(const sortie_error* error);
const char* sortie_error_hint(const sortie_error* error);
int64_t sortie_error_position(const sortie_error* error);
void sortie_error_free(sortie_error* error);
/* For a callback to return. A NULL `sqlstate` means 38000. It never gives NULL. */
sortie_error* sortie_error_new(const char* sqlstate, const char* message);

/* A NULL path means a temporary database. `options` is NULL, or names and values in turn and then NULL.
 * The names are those of the settings, "read_only" and "file_access"; these two take "on" or "off". */
sortie_error* sortie_open(const char* path, const char* const* options, sortie_database** database);
void sortie_database_free(sortie_database* database);

typedef struct sortie_memory {
    size_t limit, used, peak, buffer_pool, block_cache;
} sortie_memory;
sortie_error* sortie_get_memory(const sortie_database* database, sortie_memory* memory);

sortie_error* sortie_connect(sortie_database* database, sortie_connection** connection);
/* Rolls back an open transaction. */
void sortie_connection_free(sortie_connection* connection);
/* Safe from any thread, and in a signal handler. */
void sortie_cancel(sortie_connection* connection);
bool sortie_in_transaction(const sortie_connection* connection);

/* Runs a script to its end, or to its first failure. */
sortie_error* sortie_execute(sortie_connection* connection, const char* sql);
/* Runs one statement, whose parameters $1, $2, ... are the values. */
sortie_error* sortie_query(sortie_connection* connection, const char* sql, const sortie_value* values,
                           size_t count, sortie_result** result);

sortie_error* sortie_prepare(sortie_connection* connection, const char* sql, sortie_statement** statement);
sortie_error* sortie_run(sortie_statement* statement, const sortie_value* values, size_t count,
                         sortie_result** result);
size_t sortie_parameter_count(const sortie_statement* statement);
/* The columns that its result would have. They last until the next such call, or as long as the statement. */
sortie_error* sortie_describe(sortie_statement* statement, const sortie_column** columns, size_t* count);
void sortie_statement_free(sortie_statement* statement);

/* Columns count from 0. The texts last as long as the result, and are NULL past the last column.
 * A type is spelt as in PostgreSQL. */
size_t sortie_column_count(const sortie_result* result);
const char* sortie_column_name(const sortie_result* result, size_t column);
const char* sortie_column_type(const sortie_result* result, size_t column);
bool sortie_returns_rows(const sortie_result* result);
/* Moves to the next row. A new result stands before its first. */
sortie_error* sortie_next(sortie_result* result, bool* has_row);
/* Reads a column of the row as `kind`. A NULL comes back as SORTIE_NULL. `data` lasts until the next row. */
sortie_error* sortie_get(sortie_result* result, size_t column, sortie_kind kind, sortie_value* value);
/* The rows that the statement changed or copied, or that have been read so far. */
uint64_t sortie_row_count(const sortie_result* result);
/* As PostgreSQL's: "INSERT 0 3". It lasts until the next such call, or as long as the result. */
sortie_error* sortie_command_tag(sortie_result* result, const char** tag);
void sortie_result_free(sortie_result* result);

/* All the rows count once sortie_appender_finish returns, and none if it is freed first. `rows` may be NULL.
 */
sortie_error* sortie_create_appender(sortie_connection* connection, const char* table,
                                     sortie_appender** appender);
sortie_error* sortie_append(sortie_appender* appender, const sortie_value* values, size_t count);
sortie_error* sortie_appender_finish(sortie_appender* appender, uint64_t* rows);
void sortie_appender_free(sortie_appender* appender);

typedef struct sortie_index {
    const char* name;
    const char* const* keys;
    size_t key_count;
    bool unique, primary;
    const char* condition; /* the WHERE of a partial index; empty for any other */
} sortie_index;

typedef struct sortie_table {
    const char* name;
    const char* view_query; /* empty for a table */
    const sortie_column* columns;
    size_t column_count;
    const sortie_index* indexes;
    size_t index_count;
    uint64_t rows;
} sortie_table;

typedef struct sortie_tables {
    const sortie_table* tables;
    size_t count;
} sortie_tables;

/* Tables and views, by name. The list owns all that it points to. */
sortie_error* sortie_list_tables(sortie_connection* connection, sortie_tables** tables);
void sortie_tables_free(sortie_tables* tables);

/* Callbacks. Each is given the `data` that it was registered with, and returns NULL or an error, which fails
 * the statement and which sortie frees. None may use the connection that is calling it, except to cancel.
 * They run on the statement's thread, but a SORTIE_PURE_AND_THREAD_SAFE function and an aggregate with
 * `combine` may run on several threads at once. `release` may be NULL; it is called once, when `data` is no
 * longer needed, even if registering fails. */
typedef void (*sortie_release)(void* data);

/* As sortie_get. `data` lasts until the callback returns. */
sortie_error* sortie_argument(const sortie_row* arguments, size_t position, sortie_kind kind,
                              sortie_value* value);
/* Copies one row of a source, or the one value of a result. A result that is not written is NULL. */
sortie_error* sortie_write(sortie_writer* writer, const sortie_value* values, size_t count);

typedef enum sortie_purity {
    SORTIE_UNKNOWN_PURITY = 0,
    SORTIE_PURE = 1,
    SORTIE_PURE_AND_THREAD_SAFE = 2
} sortie_purity;

typedef struct sortie_function {
    const sortie_type* parameters;
    size_t parameter_count;
    sortie_type result;
    sortie_error* (*body)(void* data, const sortie_row* arguments, sortie_writer* result);
    sortie_purity purity;
} sortie_function;

typedef struct sortie_aggregate {
    const sortie_type* parameters;
    size_t parameter_count;
    sortie_type result;
    size_t state_bytes; /* at most 64 kB; they start as zeros, aligned to 8 */
    sortie_error* (*add)(void* data, void* state, const sortie_row* arguments);
    sortie_error* (*finish)(void* data, const void* state, sortie_writer* result);
    /* At most one of these two. */
    sortie_error* (*combine)(void* data, void* state, const void* other);
    void (*destroy)(void* data, void* state);
} sortie_aggregate;

typedef struct sortie_order {
    const char* column;
    bool descending, nulls_first;
} sortie_order;

typedef struct sortie_source {
    const sortie_column* columns;
    size_t column_count;
    /* Starts a pass over the rows. */
    sortie_error* (*open)(void* data, void** pass);
    /* Writes the next row, or none at the end. */
    sortie_error* (*next)(void* data, void* pass, sortie_writer* row);
    void (*close)(void* data, void* pass); /* may be NULL */
    uint64_t estimated_rows;               /* 0 means unknown */
    const sortie_order* order;
    size_t order_count;
} sortie_source;

/* The descriptions are copied. */
sortie_error* sortie_create_function(sortie_connection* connection, const char* name,
                                     const sortie_function* function, void* data, sortie_release release);
sortie_error* sortie_create_aggregate(sortie_connection* connection, const char* name,
                                      const sortie_aggregate* aggregate, void* data, sortie_release release);
sortie_error* sortie_create_source(sortie_connection* connection, const char* name,
                                   const sortie_source* source, void* data, sortie_release release);
sortie_error* sortie_drop_source(sortie_connection* connection, const char* name);
/* Fails with 42P10 unless the query's answers on the parts of a source, split by the keys, add up to the
 * whole's. */
sortie_error* sortie_require_partitionable(sortie_connection* connection, const char* sql, const char* source,
                                           const char* const* keys, size_t key_count);

/* A handler replaces the one before it, and NULL removes it. */
sortie_error* sortie_on_progress(sortie_connection* connection,
                                 sortie_error* (*handler)(void* data, double done), void* data,
                                 sortie_release release);
sortie_error* sortie_on_notice(sortie_connection* connection,
                               sortie_error* (*handler)(void* data, const char* severity,
                                                        const char* message),
                               void* data, sortie_release release);
/* For COPY FROM STDIN: fills some of the buffer, and sets `filled` to 0 at the end. */
sortie_error* sortie_on_copy_input(sortie_connection* connection,
                                   sortie_error* (*handler)(void* data, char* buffer, size_t size,
                                                            size_t* filled),
                                   void* data, sortie_release release);
sortie_error* sortie_on_copy_output(sortie_connection* connection,
                                    sortie_error* (*handler)(void* data, const char* bytes, size_t size),
                                    void* data, sortie_release release);

/* Makes `stream` give the rest of the result's rows, and frees the result, even on failure. The stream
 * counts as part of the connection. The arrays that it gives are the caller's, and outside memory_limit. */
sortie_error* sortie_export_arrow(sortie_result* result, struct ArrowArrayStream* stream);

typedef enum sortie_arrow_types {
    SORTIE_ARROW_LOSSLESS = 0, /* as sortie_export_arrow: a numeric without a precision is text */
    SORTIE_ARROW_NUMBERS = 1,  /* numerics are decimals or, if quotients, float64; intervals are durations */
    SORTIE_ARROW_FLOATS = 2    /* the same, but every numeric is a float64 */
} sortie_arrow_types;
sortie_error* sortie_export_arrow_as(sortie_result* result, sortie_arrow_types types,
                                     struct ArrowArrayStream* stream);
/* Lets SQL read a stream, once, as the table `name`. Takes the stream over, even on failure.
 * `estimated_rows` helps to size memory; 0 means unknown. */
sortie_error* sortie_import_arrow(sortie_connection* connection, const char* name,
                                  struct ArrowArrayStream* stream, uint64_t estimated_rows);
/* The same, any number of times: `open` fills in a stream now, and another for each later pass. */
sortie_error* sortie_create_arrow_source(sortie_connection* connection, const char* name,
                                         sortie_error* (*open)(void* data, struct ArrowArrayStream* stream),
                                         uint64_t estimated_rows, void* data, sortie_release release);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
