/* Only calls that the first release had, because this is also built against that release's header. */
#include "c_expect.h"

static void insert_rows(sortie_connection* connection) {
    sortie_statement* insert = NULL;
    SUCCEEDS(sortie_execute(connection, "CREATE TABLE t (id int, name text, day date)"));
    SUCCEEDS(sortie_prepare(connection, "INSERT INTO t VALUES ($1, $2, $3)", &insert));
    for (int id = 1; id <= 3; ++id) {
        const sortie_value row[] = {{.kind = SORTIE_INTEGER, .integer = id},
                                    {.kind = SORTIE_TEXT, .data = "abc", .size = (size_t)id},
                                    {.kind = id == 3 ? SORTIE_NULL : SORTIE_DATE, .integer = id}};
        sortie_result* result = NULL;
        SUCCEEDS(sortie_run(insert, row, 3, &result));
        EXPECT(sortie_row_count(result) == 1);
        sortie_result_free(result);
    }
    sortie_statement_free(insert);
}

static void read_rows(sortie_result* result) {
    sortie_value value;
    bool has_row = false;
    EXPECT(sortie_column_count(result) == 3 && sortie_column_name(result, 3) == NULL);
    EXPECT(strcmp(sortie_column_name(result, 1), "name") == 0 &&
           strcmp(sortie_column_type(result, 2), "date") == 0);
    EXPECT(has_state(sortie_get(result, 0, SORTIE_INTEGER, &value), "55000"));

    SUCCEEDS(sortie_next(result, &has_row));
    SUCCEEDS(sortie_get(result, 0, SORTIE_INTEGER, &value));
    EXPECT(has_row && value.integer == 3);
    SUCCEEDS(sortie_get(result, 2, SORTIE_DATE, &value));
    EXPECT(value.kind == SORTIE_NULL);
    EXPECT(has_state(sortie_get(result, 1, SORTIE_DOUBLE, &value), "42804"));

    SUCCEEDS(sortie_next(result, &has_row));
    SUCCEEDS(sortie_get(result, 2, SORTIE_TEXT, &value));
    EXPECT(value.size == 10 && memcmp(value.data, "1970-01-03", 10) == 0);
    SUCCEEDS(sortie_next(result, &has_row));
    EXPECT(!has_row);
}

static void return_a_row(sortie_connection* connection) {
    sortie_result* result = NULL;
    sortie_value value = {.kind = SORTIE_TEXT, .data = "{\"a\":1}", .size = 7};
    bool has_row = false;
    SUCCEEDS(sortie_execute(connection,
                            "CREATE TABLE d (j jsonb, u uuid DEFAULT uuidv7(), t time DEFAULT '1:02')"));
    SUCCEEDS(sortie_query(connection, "INSERT INTO d VALUES ($1) RETURNING *", &value, 1, &result));
    SUCCEEDS(sortie_next(result, &has_row));
    SUCCEEDS(sortie_get(result, 0, SORTIE_TEXT, &value));
    EXPECT(value.size == 8 && memcmp(value.data, "{\"a\": 1}", 8) == 0);
    SUCCEEDS(sortie_get(result, 1, SORTIE_TEXT, &value));
    EXPECT(value.size == 36);
    SUCCEEDS(sortie_get(result, 2, SORTIE_TEXT, &value));
    EXPECT(value.size == 8 && memcmp(value.data, "01:02:00", 8) == 0);
    sortie_result_free(result);
}

static void cancel_a_result(sortie_connection* connection) {
    sortie_result* result = NULL;
    bool has_row = false;
    SUCCEEDS(sortie_query(connection, "SELECT * FROM t", NULL, 0, &result));
    sortie_cancel(connection);
    EXPECT(has_state(sortie_next(result, &has_row), "57014"));
    sortie_result_free(result);
}

int main(void) {
    sortie_database* database = NULL;
    sortie_connection* connection = NULL;
    sortie_result* result = NULL;
    EXPECT(has_state(sortie_open(NULL, (const char*[]){"memory_limit", "1MB", NULL}, &database), "22023"));
    SUCCEEDS(
        sortie_open(NULL, (const char*[]){"memory_limit", "8MB", "file_access", "off", NULL}, &database));
    SUCCEEDS(sortie_connect(database, &connection));
    sortie_database_free(database);
    insert_rows(connection);
    return_a_row(connection);
    cancel_a_result(connection);
    EXPECT(strncmp(sortie_version(), "1.", 2) == 0);

    sortie_error* error = sortie_query(connection, "SELECT nothing FROM t", NULL, 0, &result);
    EXPECT(error != NULL && sortie_error_position(error) == 7 && result == NULL && has_state(error, "42703"));
    error = sortie_query(connection, "SELECT 1; SELECT 2", NULL, 0, &result);
    EXPECT(error != NULL && strstr(sortie_error_hint(error), "script") != NULL && has_state(error, "42601"));
    EXPECT(has_state(sortie_execute(connection, "COPY t TO 'out.csv'"), "42501"));
    EXPECT(has_state(sortie_execute(NULL, "SELECT 1"), "22004"));

    const sortie_value least = {.kind = SORTIE_DOUBLE, .real = 1.5};
    SUCCEEDS(sortie_query(connection, "SELECT * FROM t WHERE id > $1 ORDER BY id DESC", &least, 1, &result));
    sortie_connection_free(connection);
    read_rows(result);
    sortie_result_free(result);
    return 0;
}
