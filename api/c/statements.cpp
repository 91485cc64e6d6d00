// Statements, results and appenders, from C.

#include <algorithm>
#include "api/c/errors.hpp"
#include "api/c/handles.hpp"
#include "api/c/values.hpp"
#include "types/failure.hpp"

namespace c = sortie::c;

sortie_error* sortie_execute(sortie_connection* connection, const char* sql) {
    return c::reporting([&] { c::given(connection)->connection.execute(c::given(sql)); });
}

sortie_error* sortie_query(sortie_connection* connection, const char* sql, const sortie_value* values,
                           size_t count, sortie_result** result) {
    return c::making(result, [&] {
        return c::given(connection)->connection.run(c::given(sql), c::arguments_from(values, count));
    });
}

sortie_error* sortie_prepare(sortie_connection* connection, const char* sql, sortie_statement** statement) {
    return c::making(statement, [&] { return c::given(connection)->connection.prepare(c::given(sql)); });
}
sortie_error* sortie_run(sortie_statement* statement, const sortie_value* values, size_t count,
                         sortie_result** result) {
    return c::making(result,
                     [&] { return c::given(statement)->statement.run(c::arguments_from(values, count)); });
}
size_t sortie_parameter_count(const sortie_statement* statement) {
    size_t count = 0;
    sortie_error_free(c::reporting([&] { count = c::given(statement)->statement.parameter_count(); }));
    return count;
}
sortie_error* sortie_describe(sortie_statement* statement, const sortie_column** columns, size_t* count) {
    return c::reporting([&] {
        *c::given(columns) = nullptr;
        *c::given(count) = 0;
        std::vector<sortie::Column> described = c::given(statement)->statement.columns();
        const c::ColumnListing& listing = statement->described.emplace(std::move(described));
        *columns = listing.columns.data();
        *count = listing.columns.size();
    });
}
void sortie_statement_free(sortie_statement* statement) { delete statement; }

size_t sortie_column_count(const sortie_result* result) {
    return result != nullptr ? result->result.columns().size() : 0;
}
const char* sortie_column_name(const sortie_result* result, size_t column) {
    return column < sortie_column_count(result) ? result->result.columns()[column].name.c_str() : nullptr;
}
const char* sortie_column_type(const sortie_result* result, size_t column) {
    return column < sortie_column_count(result) ? result->result.columns()[column].type_name.c_str()
                                                : nullptr;
}

bool sortie_returns_rows(const sortie_result* result) {
    bool returns = false;
    sortie_error_free(c::reporting([&] { returns = c::given(result)->result.returns_rows(); }));
    return returns;
}

sortie_error* sortie_next(sortie_result* result, bool* has_row) {
    return c::reporting([&] {
        *c::given(has_row) = false;
        c::given(result)->row = nullptr;
        result->row = result->result.next();
        *has_row = result->row != nullptr;
    });
}
sortie_error* sortie_get(sortie_result* result, size_t column, sortie_kind kind, sortie_value* value) {
    return c::reporting([&] {
        if (c::given(result)->row == nullptr)
            throw sortie::Error(sortie::engine::sqlstate::kObjectNotInPrerequisiteState,
                                "the result is not on a row");
        *c::given(value) = c::value_from(*result->row, column, kind);
    });
}
uint64_t sortie_row_count(const sortie_result* result) {
    return result != nullptr ? result->result.row_count() : 0;
}
sortie_error* sortie_command_tag(sortie_result* result, const char** tag) {
    return c::reporting([&] {
        c::given(result)->command_tag = c::given(result)->result.command_tag();
        *c::given(tag) = result->command_tag.c_str();
    });
}
void sortie_result_free(sortie_result* result) { delete result; }

sortie_error* sortie_create_appender(sortie_connection* connection, const char* table,
                                     sortie_appender** appender) {
    return c::making(appender, [&] { return c::given(connection)->connection.appender(c::given(table)); });
}
sortie_error* sortie_append(sortie_appender* appender, const sortie_value* values, size_t count) {
    return c::reporting([&] {
        std::vector<sortie::Argument>& arguments = c::given(appender)->arguments;
        arguments.resize(count);
        std::ranges::transform(c::given(values, count), arguments.begin(), c::argument_from);
        appender->appender.append_row(arguments);
    });
}
sortie_error* sortie_appender_finish(sortie_appender* appender, uint64_t* rows) {
    return c::reporting([&] {
        const uint64_t added = c::given(appender)->appender.finish();
        if (rows != nullptr) *rows = added;
    });
}
void sortie_appender_free(sortie_appender* appender) { delete appender; }
