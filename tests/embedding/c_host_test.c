/* Appenders, descriptions and callbacks, from C. */
#include "c_expect.h"

static int released = 0;
static int passes_open = 0;

static void count_release(void* data) { released += data != NULL; }

static bool is_same(const char* a, const char* b) { return strcmp(a, b) == 0; }

static int64_t integer_of(sortie_connection* connection, const char* sql) {
    sortie_result* result = NULL;
    sortie_value value;
    bool has_row = false;
    SUCCEEDS(sortie_query(connection, sql, NULL, 0, &result));
    SUCCEEDS(sortie_next(result, &has_row));
    SUCCEEDS(sortie_get(result, 0, SORTIE_INTEGER, &value));
    sortie_result_free(result);
    return value.kind == SORTIE_NULL ? -1 : value.integer;
}

static sortie_error* write_integer(sortie_writer* writer, int64_t integer) {
    const sortie_value value = {.kind = SORTIE_INTEGER, .integer = integer};
    return sortie_write(writer, &value, 1);
}

static void append_rows(sortie_connection* connection) {
    sortie_appender* appender = NULL;
    uint64_t rows = 0;
    SUCCEEDS(
        sortie_execute(connection, "CREATE TABLE t (id int PRIMARY KEY, price numeric(5, 2) DEFAULT 1)"));
    EXPECT(has_state(sortie_create_appender(connection, "u", &appender), "42P01") && appender == NULL);
    for (int finishes = 0; finishes <= 1; ++finishes) {
        SUCCEEDS(sortie_create_appender(connection, "t", &appender));
        for (int id = 1; id <= 3000; ++id) {
            const sortie_value row[] = {{.kind = SORTIE_INTEGER, .integer = id},
                                        {.kind = SORTIE_TEXT, .data = "1.25", .size = 4}};
            SUCCEEDS(sortie_append(appender, row, 2));
        }
        if (finishes) SUCCEEDS(sortie_appender_finish(appender, &rows));
        sortie_appender_free(appender);
        EXPECT(integer_of(connection, "SELECT count(*) FROM t") == 3000 * (int64_t)finishes);
    }
    EXPECT(rows == 3000);
}

static void describe(sortie_connection* connection) {
    sortie_tables* list = NULL;
    SUCCEEDS(sortie_list_tables(connection, &list));
    const sortie_table* table = &list->tables[0];
    EXPECT(list->count == 1 && is_same(table->name, "t") && table->rows == 3000 && table->column_count == 2);
    EXPECT(table->columns[0].not_null && is_same(table->columns[1].default_value, "1"));
    EXPECT(table->index_count == 1 && table->indexes[0].primary && is_same(table->indexes[0].keys[0], "id"));
    sortie_tables_free(list);

    sortie_statement* statement = NULL;
    const sortie_column* columns = NULL;
    size_t count = 0;
    SUCCEEDS(
        sortie_prepare(connection, "DELETE FROM t WHERE id = $2 AND price > $1 RETURNING price", &statement));
    SUCCEEDS(sortie_describe(statement, &columns, &count));
    EXPECT(sortie_parameter_count(statement) == 2 && count == 1 && columns[0].type == SORTIE_TYPE_NUMERIC);
    EXPECT(is_same(columns[0].name, "price") && is_same(columns[0].type_name, "numeric(5,2)"));
    sortie_statement_free(statement);

    sortie_result* result = NULL;
    const char* tag = NULL;
    SUCCEEDS(sortie_query(connection, "BEGIN", NULL, 0, &result));
    SUCCEEDS(sortie_command_tag(result, &tag));
    EXPECT(is_same(tag, "BEGIN") && !sortie_returns_rows(result) && sortie_in_transaction(connection));
    sortie_result_free(result);
    SUCCEEDS(sortie_execute(connection, "COMMIT"));
    EXPECT(sortie_first_statement_length("SELECT ';'; SELECT") == 11);
}

static sortie_error* times(void* data, const sortie_row* arguments, sortie_writer* result) {
    sortie_value value;
    sortie_error* error = sortie_argument(arguments, 0, SORTIE_INTEGER, &value);
    if (error != NULL || value.kind == SORTIE_NULL) return error;
    if (value.integer < 0) return sortie_error_new(value.integer == -1 ? "P0001" : NULL, "negative");
    return write_integer(result, value.integer * *(const int*)data);
}

static sortie_error* add_square(void* data, void* state, const sortie_row* arguments) {
    sortie_value value = {.integer = 0};
    sortie_error* error = sortie_argument(arguments, 0, SORTIE_INTEGER, &value);
    *(int64_t*)state += value.integer * value.integer * *(const int*)data;
    return error;
}

static sortie_error* give_total(void* data, const void* state, sortie_writer* result) {
    return write_integer(result, *(const int64_t*)state / *(const int*)data);
}

static sortie_error* add_total(void* data, void* state, const void* other) {
    (void)data;
    *(int64_t*)state += *(const int64_t*)other;
    return NULL;
}

static void add_functions(sortie_connection* connection, int* three) {
    const sortie_type integer = SORTIE_TYPE_INTEGER;
    sortie_function function = {&integer, 1, SORTIE_TYPE_BIGINT, times, SORTIE_PURE_AND_THREAD_SAFE};
    SUCCEEDS(sortie_create_function(connection, "triple", &function, three, count_release));
    EXPECT(integer_of(connection, "SELECT sum(triple(id)) FROM t") == 13504500);
    EXPECT(integer_of(connection, "SELECT triple(NULL)") == -1);
    EXPECT(has_state(sortie_execute(connection, "SELECT triple(-1)"), "P0001"));
    EXPECT(has_state(sortie_execute(connection, "SELECT triple(-2)"), "38000"));
    function.body = NULL;
    EXPECT(has_state(sortie_create_function(connection, "f", &function, three, count_release), "22004") &&
           released == 1);

    const sortie_aggregate squares = {&integer,   1,          SORTIE_TYPE_BIGINT, sizeof(int64_t),
                                      add_square, give_total, add_total,          NULL};
    SUCCEEDS(sortie_create_aggregate(connection, "squares", &squares, three, count_release));
    EXPECT(integer_of(connection, "SELECT sum(s) FROM (SELECT squares(id) s FROM t GROUP BY id % 7) g") ==
           9004500500);
}

static sortie_error* start_counting(void* data, void** pass) {
    *pass = malloc(sizeof(int));
    if (*pass == NULL) return sortie_error_new("53200", "out of memory");
    *(int*)*pass = *(const int*)data;
    ++passes_open;
    return NULL;
}

static sortie_error* count_down(void* data, void* pass, sortie_writer* row) {
    (void)data;
    return *(int*)pass > 0 ? write_integer(row, (*(int*)pass)--) : NULL;
}

static void stop_counting(void* data, void* pass) {
    (void)data;
    free(pass);
    --passes_open;
}

static void add_source(sortie_connection* connection, int* three) {
    const sortie_column column = {.name = "n", .type = SORTIE_TYPE_INTEGER};
    const sortie_order order = {"n", true, true};
    const sortie_source source = {&column, 1, start_counting, count_down, stop_counting, 3, &order, 1};
    const char* key = "n";
    SUCCEEDS(sortie_create_source(connection, "down", &source, three, count_release));
    EXPECT(integer_of(connection, "SELECT sum(a.n * b.n) FROM down a, down b") == 36 && passes_open == 0);
    SUCCEEDS(sortie_require_partitionable(connection, "SELECT DISTINCT n FROM down", "down", &key, 1));
    EXPECT(has_state(sortie_require_partitionable(connection, "SELECT max(n) FROM down", "down", &key, 1),
                     "42P10"));
    SUCCEEDS(sortie_drop_source(connection, "down"));
    EXPECT(released == 2);
}

static sortie_error* export_numbers(void* connection, struct ArrowArrayStream* stream) {
    sortie_result* result = NULL;
    sortie_error* error = sortie_query(connection, "SELECT generate_series(1, 3) AS n", NULL, 0, &result);
    return error != NULL ? error : sortie_export_arrow(result, stream);
}

static void add_arrow_source(sortie_database* database, sortie_connection* connection) {
    sortie_connection* producer = NULL;
    SUCCEEDS(sortie_connect(database, &producer));
    SUCCEEDS(sortie_create_arrow_source(connection, "numbers", export_numbers, 3, producer, NULL));
    EXPECT(integer_of(connection, "SELECT sum(a.n * b.n) FROM numbers a, numbers b") == 36);
    SUCCEEDS(sortie_drop_source(connection, "numbers"));
    sortie_connection_free(producer);
}

typedef struct heard {
    char text[64];
    const char* input;
} heard;

static sortie_error* hear_notice(void* data, const char* severity, const char* message) {
    snprintf(((heard*)data)->text, sizeof((heard*)data)->text, "%s %.8s", severity, message);
    return NULL;
}

static sortie_error* hear_rows(void* data, const char* bytes, size_t size) {
    snprintf(((heard*)data)->text, sizeof((heard*)data)->text, "%.*s", (int)size, bytes);
    return NULL;
}

static sortie_error* give_byte(void* data, char* buffer, size_t size, size_t* filled) {
    heard* own = data;
    *filled = size > 0 && *own->input != 0;
    if (*filled > 0) *buffer = *own->input++;
    return NULL;
}

static sortie_error* refuse_progress(void* data, double done) {
    (void)data;
    return done >= 0 ? sortie_error_new("57014", "enough") : NULL;
}

static void set_handlers(sortie_connection* connection) {
    heard own = {.input = "0\t9.5\n"};
    SUCCEEDS(sortie_on_notice(connection, hear_notice, &own, NULL));
    SUCCEEDS(sortie_execute(connection, "COMMIT"));
    EXPECT(is_same(own.text, "WARNING there is"));
    SUCCEEDS(sortie_on_copy_input(connection, give_byte, &own, NULL));
    SUCCEEDS(sortie_on_copy_output(connection, hear_rows, &own, NULL));
    SUCCEEDS(sortie_execute(connection, "COPY t FROM STDIN; COPY (SELECT * FROM t WHERE id < 1) TO STDOUT"));
    EXPECT(is_same(own.text, "0\t9.50\n"));
    SUCCEEDS(sortie_on_progress(connection, refuse_progress, &own, count_release));
    EXPECT(has_state(sortie_execute(connection, "SELECT sum(price) FROM t"), "57014"));
    SUCCEEDS(sortie_on_progress(connection, NULL, NULL, NULL));
    SUCCEEDS(sortie_on_notice(connection, NULL, NULL, NULL));
    EXPECT(integer_of(connection, "SELECT count(price) FROM t") == 3001 && released == 3);
}

int main(void) {
    sortie_database* database = NULL;
    sortie_connection* connection = NULL;
    sortie_memory memory;
    int three = 3;
    SUCCEEDS(
        sortie_open(NULL, (const char*[]){"memory_limit", "16MB", "force_parallel", "on", NULL}, &database));
    SUCCEEDS(sortie_connect(database, &connection));
    append_rows(connection);
    describe(connection);
    add_functions(connection, &three);
    add_source(connection, &three);
    add_arrow_source(database, connection);
    set_handlers(connection);
    SUCCEEDS(sortie_get_memory(database, &memory));
    EXPECT(memory.limit == (size_t)16 << 20 && memory.used > 0 && memory.peak <= memory.limit);
    sortie_connection_free(connection);
    sortie_database_free(database);
    EXPECT(released == 5);
    return 0;
}
