#include "api/arrow/result_stream.hpp"
#include "api/arrow/stream_source.hpp"
#include "session/host/access.hpp"
#include "session/session.hpp"
#include "sortie/sortie.h"
#include "types/failure.hpp"

struct sortie_error {
    sortie::Error error;
};
struct sortie_database {
    sortie::Database database;
};
struct sortie_connection {
    sortie::Connection connection;
};
struct sortie_statement {
    sortie::Statement statement;
};
struct sortie_result {
    sortie::Result result;
    const sortie::Row* row = nullptr;
};

namespace sortie {
namespace {

/// For when not even an error can be allocated.
sortie_error no_memory{Error(engine::sqlstate::kOutOfMemory, "out of memory")};

template <class Work>
sortie_error* reporting(const Work& work) {
    try {
        try {
            engine::with_errors_only(work);
            return nullptr;
        } catch (const Error& error) {
            return new sortie_error{error};
        }
    } catch (const std::bad_alloc&) {
        return &no_memory;
    }
}

template <class T>
T* given(T* pointer) {
    if (pointer == nullptr)
        throw Error(engine::sqlstate::kNullValueNotAllowed, "a pointer that is required is NULL");
    return pointer;
}

/// Sets *out to a new handle, or to null on failure.
template <class Handle, class Make>
sortie_error* making(Handle** out, const Make& make) {
    return reporting([&] {
        *given(out) = nullptr;
        *out = new Handle{make()};
    });
}

Options options_from(const char* const* list) {
    Options options;
    for (; list != nullptr && *list != nullptr; list += 2) {
        const std::string name = list[0];
        const std::string value = given(list[1]);
        if (name != "read_only" && name != "file_access") {
            options.settings[name] = value;
        } else if (value == "on" || value == "off") {
            (name == "read_only" ? options.read_only : options.file_access) = value == "on";
        } else {
            engine::fail(engine::sqlstate::kInvalidParameterValue,
                         "option \"{}\" takes on or off, not \"{}\"", name, value);
        }
    }
    return options;
}

Argument argument_from(const sortie_value& value) {
    const auto text = [&] { return std::string_view(value.size == 0 ? "" : given(value.data), value.size); };
    switch (value.kind) {
        case SORTIE_NULL: return {};
        case SORTIE_BOOLEAN: return value.integer != 0;
        case SORTIE_INTEGER: return value.integer;
        case SORTIE_DOUBLE: return value.real;
        case SORTIE_TEXT: return text();
        case SORTIE_BYTES: return std::as_bytes(std::span<const char>(text()));
        case SORTIE_DATE: return Date(std::chrono::days(value.integer));
        case SORTIE_TIMESTAMP: return Timestamp(std::chrono::microseconds(value.integer));
        case SORTIE_INTERVAL: return std::chrono::microseconds(value.integer);
    }
    throw Error(engine::sqlstate::kInvalidParameterValue, "a value has an unknown kind");
}

std::vector<Argument> arguments_from(const sortie_value* values, std::size_t count) {
    std::vector<Argument> arguments(count);
    for (std::size_t i = 0; i < count; ++i) arguments[i] = argument_from(given(values)[i]);
    return arguments;
}

sortie_value value_from(const Row& row, std::size_t column, sortie_kind kind) {
    const auto of_bytes = [&](auto bytes) {
        return sortie_value{
            .kind = kind, .data = reinterpret_cast<const char*>(bytes.data()), .size = bytes.size()};
    };
    switch (row.is_null(column) ? SORTIE_NULL : kind) {
        case SORTIE_BOOLEAN: return {kind, row.get<bool>(column)};
        case SORTIE_INTEGER: return {kind, row.get<std::int64_t>(column)};
        case SORTIE_DOUBLE: return {.kind = kind, .real = row.get<double>(column)};
        case SORTIE_TEXT: return of_bytes(row.get<std::string_view>(column));
        case SORTIE_BYTES: return of_bytes(row.get<Bytes>(column));
        case SORTIE_DATE: return {kind, row.get<Date>(column).time_since_epoch().count()};
        case SORTIE_TIMESTAMP: return {kind, row.get<Timestamp>(column).time_since_epoch().count()};
        case SORTIE_INTERVAL: return {kind, row.get<std::chrono::microseconds>(column).count()};
        default:
            if (!row.is_null(column))
                throw Error(engine::sqlstate::kInvalidParameterValue, "a value cannot be read as that kind");
            return {SORTIE_NULL};
    }
}

}  // namespace
}  // namespace sortie

using sortie::given;
using sortie::making;
using sortie::reporting;

const char* sortie_version() { return SORTIE_VERSION; }

const char* sortie_error_sqlstate(const sortie_error* error) { return error->error.sqlstate().c_str(); }
const char* sortie_error_message(const sortie_error* error) { return error->error.what(); }
const char* sortie_error_hint(const sortie_error* error) { return error->error.hint().c_str(); }
int64_t sortie_error_position(const sortie_error* error) {
    return error->error.position() ? static_cast<int64_t>(*error->error.position()) : -1;
}
void sortie_error_free(sortie_error* error) {
    if (error != &sortie::no_memory) delete error;
}

sortie_error* sortie_open(const char* path, const char* const* options, sortie_database** database) {
    return making(database, [&] {
        return sortie::Database(path != nullptr ? path : "", sortie::options_from(options));
    });
}
void sortie_database_free(sortie_database* database) { delete database; }

sortie_error* sortie_connect(sortie_database* database, sortie_connection** connection) {
    return making(connection, [&] { return given(database)->database.connect(); });
}
void sortie_connection_free(sortie_connection* connection) { delete connection; }
void sortie_cancel(sortie_connection* connection) {
    if (connection != nullptr) connection->connection.cancel();
}

sortie_error* sortie_execute(sortie_connection* connection, const char* sql) {
    return reporting([&] { given(connection)->connection.execute(given(sql)); });
}

sortie_error* sortie_query(sortie_connection* connection, const char* sql, const sortie_value* values,
                           size_t count, sortie_result** result) {
    return making(result, [&] {
        return given(connection)->connection.run(given(sql), sortie::arguments_from(values, count));
    });
}

sortie_error* sortie_prepare(sortie_connection* connection, const char* sql, sortie_statement** statement) {
    return making(statement, [&] { return given(connection)->connection.prepare(given(sql)); });
}
sortie_error* sortie_run(sortie_statement* statement, const sortie_value* values, size_t count,
                         sortie_result** result) {
    return making(result,
                  [&] { return given(statement)->statement.run(sortie::arguments_from(values, count)); });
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

sortie_error* sortie_next(sortie_result* result, bool* has_row) {
    return reporting([&] {
        *given(has_row) = false;
        given(result)->row = nullptr;
        result->row = result->result.next();
        *has_row = result->row != nullptr;
    });
}
sortie_error* sortie_get(sortie_result* result, size_t column, sortie_kind kind, sortie_value* value) {
    return reporting([&] {
        if (given(result)->row == nullptr)
            throw sortie::Error(sortie::engine::sqlstate::kObjectNotInPrerequisiteState,
                                "the result is not on a row");
        *given(value) = sortie::value_from(*result->row, column, kind);
    });
}
uint64_t sortie_row_count(const sortie_result* result) {
    return result != nullptr ? result->result.row_count() : 0;
}
void sortie_result_free(sortie_result* result) { delete result; }

sortie_error* sortie_export_arrow(sortie_result* result, ArrowArrayStream* stream) {
    const std::unique_ptr<sortie_result> owned(result);
    return reporting(
        [&] { sortie::engine::export_arrow_stream(std::move(given(result)->result), *given(stream)); });
}

sortie_error* sortie_import_arrow(sortie_connection* connection, const char* name, ArrowArrayStream* stream,
                                  uint64_t estimated_rows) {
    return reporting([&] {
        sortie::engine::ArrowOwner<ArrowArrayStream> owned(*given(stream));
        const auto rows =
            estimated_rows > 0 ? std::optional(static_cast<double>(estimated_rows)) : std::nullopt;
        sortie::detail::Access::session(given(connection)->connection)
            .change_host([&](sortie::engine::HostObjects& host) {
                host.add_source(given(name),
                                sortie::engine::import_arrow_stream(given(name), std::move(owned), rows));
            });
    });
}

sortie_error* sortie_drop_source(sortie_connection* connection, const char* name) {
    return reporting([&] { given(connection)->connection.drop_source(given(name)); });
}
