// Databases and connections, from C.

#include "api/c/errors.hpp"
#include "api/c/handles.hpp"
#include "types/failure.hpp"

namespace sortie::c {
namespace {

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

}  // namespace
}  // namespace sortie::c

namespace c = sortie::c;

const char* sortie_version() { return SORTIE_VERSION; }

size_t sortie_first_statement_length(const char* sql) {
    return sql != nullptr ? sortie::first_statement_length(sql).value_or(0) : 0;
}

sortie_error* sortie_open(const char* path, const char* const* options, sortie_database** database) {
    return c::making(database,
                     [&] { return sortie::Database(path != nullptr ? path : "", c::options_from(options)); });
}
void sortie_database_free(sortie_database* database) { delete database; }

sortie_error* sortie_get_memory(const sortie_database* database, sortie_memory* memory) {
    return c::reporting([&] {
        const sortie::MemoryStatistics bytes = c::given(database)->database.memory();
        *c::given(memory) = {bytes.limit, bytes.used, bytes.peak, bytes.buffer_pool, bytes.block_cache};
    });
}

sortie_error* sortie_connect(sortie_database* database, sortie_connection** connection) {
    return c::making(connection, [&] { return c::given(database)->database.connect(); });
}
void sortie_connection_free(sortie_connection* connection) { delete connection; }
void sortie_cancel(sortie_connection* connection) {
    if (connection != nullptr) connection->connection.cancel();
}
bool sortie_in_transaction(const sortie_connection* connection) {
    return connection != nullptr && connection->connection.in_transaction();
}

sortie_error* sortie_list_tables(sortie_connection* connection, sortie_tables** tables) {
    return c::reporting([&] {
        *c::given(tables) = nullptr;
        *tables = new c::TableListing(c::given(connection)->connection.tables());
    });
}
void sortie_tables_free(sortie_tables* tables) { delete static_cast<c::TableListing*>(tables); }
