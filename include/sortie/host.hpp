#pragma once

// The application's own code and data, as SQL sees them. What such code throws fails the statement
// with a sortie::Error. It must not use the connection that is calling it.

#include <array>
#include <functional>

#include "sortie/result.hpp"

namespace sortie {

/// Takes rows from the application, and copies them at once.
class SORTIE_API RowWriter {
public:
    /// One value for each column.
    template <class... Values>
    void append(const Values&... values) {
        append_row(std::array<Argument, sizeof...(Values)>{Argument(values)...});
    }
    virtual void append_row(std::span<const Argument> values) = 0;

protected:
    ~RowWriter() = default;
};

/// A scalar function. Connection::create_function can make one from a lambda.
struct ScalarFunction {
    std::vector<SqlType> parameters;
    SqlType result = SqlType::kText;
    /// Appends one value; none means NULL. Calls never overlap, but may come from any thread.
    std::function<void(const Row& arguments, RowWriter& result)> body;
};

/// Rows that queries read as a table, without their being stored.
struct TableSource {
    struct Order {
        std::string column;
        bool descending = false;
        bool nulls_first = false;
    };
    /// Appends the next row and returns true, or returns false at the end.
    using Reader = std::function<bool(RowWriter&)>;

    std::vector<Column> columns;
    /// Starts a pass over the rows. A query that names the source twice makes two.
    std::function<Reader()> open;
    /// Helps to size memory. A wrong number costs only time.
    std::optional<double> estimated_rows = {};
    /// The order in which the rows come. It is trusted, and saves sorting.
    std::vector<Order> order = {};
};

namespace detail {

template <class Returned, class... Parameters>
ScalarFunction to_scalar_function(std::function<Returned(Parameters...)> function) {
    auto body = [function = std::move(function)](const Row& row, RowWriter& result) {
        [&]<std::size_t... kAt>(std::index_sequence<kAt...>) {
            if (((!kIsOptional<std::decay_t<Parameters>> && row.is_null(kAt)) || ...)) return;
            result.append(function(row.get<std::decay_t<Parameters>>(kAt)...));
        }(std::index_sequence_for<Parameters...>());
    };
    return {{sql_type_of<std::decay_t<Parameters>>()...}, sql_type_of<std::decay_t<Returned>>(), body};
}

}  // namespace detail
}  // namespace sortie
