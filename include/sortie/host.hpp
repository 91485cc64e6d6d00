#pragma once

// The application's own code and data, as SQL sees them. What such code throws fails the statement
// with a sortie::Error. It must not use the connection that is calling it, except to cancel(). The Row and
// the RowWriter that it is given last for that call only.

#include <array>
#include <functional>
#include <new>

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

/// What the application promises about a function.
enum class Purity : std::uint8_t {
    /// It is called for every row whose result is read, and never while planning. Calls never overlap.
    kUnknown,
    /// Equal arguments give equal results, and a call does nothing else. So a call may be made while
    /// planning, serve several places in a query, or be left out. Calls never overlap.
    kPure,
    /// The same, and calls may overlap: it runs on the workers.
    kPureAndThreadSafe,
};

/// A scalar function. Connection::create_function can make one from a lambda.
struct ScalarFunction {
    std::vector<SqlType> parameters;
    SqlType result = SqlType::kText;
    /// Appends one value; none means NULL. It runs on the statement's thread unless `purity` allows more.
    std::function<void(const Row& arguments, RowWriter& result)> body;
    Purity purity = Purity::kUnknown;
};

/// An aggregate, which is also a window function. Connection::create_aggregate can make one from a class.
///
/// Each group has a state. Unless states can be combined, the groups are sorted and taken one after another,
/// on the statement's thread.
struct AggregateFunction {
    static constexpr std::size_t kMostStateBytes = 64 * 1024;
    static constexpr std::size_t kStateAlignment = 8;

    std::vector<SqlType> parameters;
    SqlType result = SqlType::kText;
    /// At most kMostStateBytes. sortie provides them, aligned to kStateAlignment.
    std::size_t state_bytes = 0;
    /// Makes zeroed bytes the state of no rows. May be empty.
    std::function<void(void* state)> start = {};
    /// Is given NULLs too.
    std::function<void(void* state, const Row& arguments)> add = {};
    /// Appends one value; none means NULL. In a window, more rows may be added afterwards.
    std::function<void(const void* state, RowWriter& result)> finish = {};
    /// For a state that owns something. It must not throw.
    std::function<void(void* state)> destroy = {};
    /// Adds the rows of another state. This promises that a state is plain bytes, which may be copied or
    /// spilled; that the order of rows does not matter; and that calls for different states may overlap.
    /// It cannot go with `destroy`.
    std::function<void(void* state, const void* other)> combine = {};
};

/// Rows that queries read as a table, without their being stored. It is opened and read on the statement's
/// thread.
struct TableSource {
    struct Order {
        std::string column;
        bool descending = false;
        bool nulls_first = false;
    };
    /// Appends the next row and returns true, or returns false at the end.
    using Reader = std::function<bool(RowWriter&)>;

    /// Only their names and types count.
    std::vector<Column> columns;
    /// Starts a pass over the rows. A query that names the source twice makes two.
    std::function<Reader()> open;
    /// Helps to size memory. A wrong number costs only time.
    std::optional<double> estimated_rows = {};
    /// The order in which the rows come. It is trusted, and saves sorting.
    std::vector<Order> order = {};
};

/// Arrow record batches that queries read as a table, any number of times.
struct ArrowSource {
    /// Fills in a new stream, which sortie takes over. It is called at once for the columns, and then for
    /// each later pass, whose columns must be the same. Streams are read and released on the statement's
    /// thread.
    std::function<void(ArrowArrayStream& stream)> open;
    /// Helps to size memory. A wrong number costs only time.
    std::optional<double> estimated_rows = {};
};

namespace detail {

/// Calls `use` with the row's values, unless one that is not a std::optional is NULL.
template <class... Parameters, class Use>
void with_arguments(const Row& row, const Use& use) {
    [&]<std::size_t... kAt>(std::index_sequence<kAt...>) {
        if (((!kIsOptional<Parameters> && row.is_null(kAt)) || ...)) return;
        use(row.get<Parameters>(kAt)...);
    }(std::index_sequence_for<Parameters...>());
}

template <class Returned, class... Parameters>
ScalarFunction to_scalar_function(std::function<Returned(Parameters...)> function, Purity purity) {
    auto body = [function = std::move(function)](const Row& row, RowWriter& result) {
        with_arguments<std::decay_t<Parameters>...>(
            row, [&](auto... values) { result.append(function(std::move(values)...)); });
    };
    return {
        {sql_type_of<std::decay_t<Parameters>>()...}, sql_type_of<std::decay_t<Returned>>(), body, purity};
}

/// `Owner` is State, or the base from which it has add().
template <class State, class Owner, class... Parameters>
AggregateFunction to_aggregate_function(void (Owner::*)(Parameters...), State initial) {
    static_assert(alignof(State) <= AggregateFunction::kStateAlignment);
    AggregateFunction made{{sql_type_of<std::decay_t<Parameters>>()...},
                           sql_type_of<std::decay_t<decltype(std::as_const(initial).result())>>(),
                           sizeof(State)};
    made.start = [initial = std::move(initial)](void* state) { ::new (state) State(initial); };
    made.add = [](void* state, const Row& row) {
        with_arguments<std::decay_t<Parameters>...>(
            row, [&](auto... values) { static_cast<State*>(state)->add(std::move(values)...); });
    };
    made.finish = [](const void* state, RowWriter& result) {
        result.append(static_cast<const State*>(state)->result());
    };
    if constexpr (requires(State& state, const State& other) { state.combine(other); }) {
        static_assert(std::is_trivially_copyable_v<State>, "a state that combines is spilled as its bytes");
        made.combine = [](void* state, const void* other) {
            static_cast<State*>(state)->combine(*static_cast<const State*>(other));
        };
    } else {
        made.destroy = [](void* state) { static_cast<State*>(state)->~State(); };
    }
    return made;
}

}  // namespace detail
}  // namespace sortie
