#pragma once

// What the C interface's pointers point to.

#include "api/c/listings.hpp"
#include "sortie/sortie.hpp"

struct sortie_database {
    sortie::Database database;
};
struct sortie_connection {
    sortie::Connection connection;
};
struct sortie_statement {
    sortie::Statement statement;
    std::optional<sortie::c::ColumnListing> described = {};
};
struct sortie_result {
    sortie::Result result;
    const sortie::Row* row = nullptr;
    std::string command_tag = {};
};
struct sortie_appender {
    sortie::Appender appender;
    /// Kept from row to row.
    std::vector<sortie::Argument> arguments = {};
};
struct sortie_row {
    const sortie::Row& row;
};
struct sortie_writer {
    sortie::RowWriter& writer;
    bool has_written = false;
};
