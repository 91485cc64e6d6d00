#pragma once

#include "sortie/sortie.hpp"

namespace sortie::detail {

/// The way into the public classes, for the implementation and its tests.
struct Access {
    template <class Public, class Inner>
    static Public wrap(Inner inner) {
        return Public(std::move(inner));
    }

    static Row row(engine::RowReader& reader) {
        Row row;
        row.reader_ = &reader;
        return row;
    }

    static std::optional<SqlType> text_type(const Argument& value) { return value.text_type_; }
    static bool is_array(const Argument& value) { return value.is_array_; }

    static engine::Instance& instance(const Database& database) { return *database.instance_; }
    static engine::Session& session(const Connection& connection) { return *connection.session_; }
    static engine::Cursor& cursor(const Result& result) { return *result.cursor_; }
};

}  // namespace sortie::detail
