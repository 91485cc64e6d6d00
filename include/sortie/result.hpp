#pragma once

#include <iterator>
#include <memory>

#include "sortie/value.hpp"

// Of Arrow's C data and stream interfaces. Any Arrow library defines them.
struct ArrowArray;
struct ArrowArrayStream;
struct ArrowSchema;

namespace sortie {

namespace engine {
class Cursor;
class RowReader;
}  // namespace engine

namespace detail {

SORTIE_API Bytes keep_for_thread(Bytes bytes);

template <class T>
T outliving_its_row(T value) {
    if constexpr (kIsOptional<T>) {
        return value ? T(outliving_its_row(*std::move(value))) : T();
    } else if constexpr (std::is_same_v<T, Bytes>) {
        return keep_for_thread(value);
    } else if constexpr (std::is_same_v<T, std::string_view>) {
        const Bytes kept = keep_for_thread({reinterpret_cast<const std::byte*>(value.data()), value.size()});
        return {reinterpret_cast<const char*>(kept.data()), kept.size()};
    } else {
        return value;
    }
}

}  // namespace detail

/// One row of a result, or the arguments of a function. It and the views that it gives are valid
/// until the next row is read or the result is destroyed; in a function, until it returns.
class SORTIE_API Row {
public:
    std::size_t size() const;
    bool is_null(std::size_t column) const;
    bool is_null(std::string_view name) const { return is_null(position_of(name)); }

    /// Columns count from 0. T is one of these, or a std::optional of one where NULL is expected:
    ///
    ///   bool                              boolean
    ///   an integer type                   the integers and whole numerics, if the value fits
    ///   double, float                     any number
    ///   std::string_view, std::string     any value, in its text form
    ///   Bytes, std::vector<std::byte>     bytea, text or uuid
    ///   Date                              date
    ///   Timestamp                         timestamp, timestamptz or date
    ///   std::chrono::microseconds         interval, with a month as 30 days; time, since midnight
    ///
    /// Throws 42804 for another type, 22004 for an unexpected NULL, 22003 if the value does not fit.
    template <class T>
    T get(std::size_t column) const {
        if constexpr (detail::kIsOptional<T>) {
            return is_null(column) ? T() : T(get<typename T::value_type>(column));
        } else if constexpr (std::is_same_v<T, bool>) {
            return get_boolean(column);
        } else if constexpr (std::is_integral_v<T>) {
            const std::int64_t value = get_integer(column);
            if (!std::in_range<T>(value)) throw Error("22003", "the value does not fit the C++ type");
            return static_cast<T>(value);
        } else if constexpr (std::is_floating_point_v<T>) {
            return static_cast<T>(get_double(column));
        } else if constexpr (std::is_same_v<T, std::string_view> || std::is_same_v<T, std::string>) {
            return T(get_text(column));
        } else if constexpr (std::is_same_v<T, Bytes> || std::is_same_v<T, std::vector<std::byte>>) {
            const Bytes bytes = get_bytes(column);
            return T(bytes.begin(), bytes.end());
        } else if constexpr (std::is_convertible_v<T, Date>) {
            return T(get_date(column));
        } else if constexpr (requires { typename T::clock; }) {
            return std::chrono::floor<typename T::duration>(get_timestamp(column));
        } else {
            return std::chrono::floor<T>(get_interval(column));
        }
    }
    template <class T>
    T get(std::string_view name) const {
        return get<T>(position_of(name));
    }

private:
    friend struct detail::Access;
    friend class Result;

    std::size_t position_of(std::string_view name) const;
    bool get_boolean(std::size_t column) const;
    std::int64_t get_integer(std::size_t column) const;
    double get_double(std::size_t column) const;
    std::string_view get_text(std::size_t column) const;
    Bytes get_bytes(std::size_t column) const;
    Date get_date(std::size_t column) const;
    Timestamp get_timestamp(std::size_t column) const;
    std::chrono::microseconds get_interval(std::size_t column) const;

    engine::RowReader* reader_ = nullptr;
};

/// The Arrow types of what Arrow has no exact match for. docs/embedding.md has the rules.
enum class ArrowTypes : std::uint8_t {
    /// Nothing is lost: a numeric without a precision is text, and an interval keeps its months and days.
    kLossless,
    /// A numeric is a decimal, or a float64 if it is a quotient, and an interval is a duration. A value that
    /// would come out wrong is an error.
    kNumbers,
    /// The same, but every numeric is the nearest float64.
    kFloats,
};

/// What a statement gave. Rows are computed as they are read, from a snapshot taken when the
/// statement began; a statement that returns none, or a write with RETURNING, has already run. A result
/// may be abandoned at any point. It counts as part of its Connection for thread safety.
class SORTIE_API Result {
public:
    class Iterator {
    public:
        using value_type = Row;
        using difference_type = std::ptrdiff_t;

        const Row& operator*() const { return result_->row_; }
        const Row* operator->() const { return &result_->row_; }
        Iterator& operator++() {
            if (result_->next() == nullptr) result_ = nullptr;
            return *this;
        }
        void operator++(int) { ++*this; }
        bool operator==(std::default_sentinel_t) const { return result_ == nullptr; }

    private:
        friend class Result;
        Result* result_ = nullptr;
    };

    Result(Result&&) noexcept;
    Result& operator=(Result&&) noexcept;
    ~Result();

    /// True for a query, SHOW, EXPLAIN, CHECK DATABASE and a write with RETURNING, even when there are no
    /// rows.
    bool returns_rows() const;
    const std::vector<Column>& columns() const;

    /// The next row, or null at the end.
    const Row* next();
    /// How many rows next() can give before it must compute more, having computed some if need be; 0 at the
    /// end. It ends the life of the row that next() last gave.
    std::size_t ready();
    /// For one pass with range-for.
    Iterator begin() {
        Iterator first;
        first.result_ = this;
        return ++first;
    }
    std::default_sentinel_t end() const { return {}; }

    /// The first column of the next row. Throws 02000 if there is none.
    template <class T>
    T value() & {
        const Row* row = next();
        if (row == nullptr) throw Error("02000", "the query returned no row");
        return row->get<T>(0);
    }
    /// A view cannot point into a temporary result. So it points to a copy, and each thread keeps its
    /// latest 16 copies. To hold a value for longer, ask for a std::string or a std::vector.
    template <class T>
    T value() && {
        return detail::outliving_its_row(value<T>());
    }

    /// The schema of the record batches. The caller releases it.
    void arrow_schema(ArrowSchema& schema, ArrowTypes types = ArrowTypes::kNumbers) const;
    /// The next rows, from 1 to `most_rows`, as a record batch, or false at the end. `types` must be the
    /// schema's. The caller releases the batch, which may outlive the result and lies outside memory_limit.
    bool next_arrow(ArrowArray& batch, ArrowTypes types = ArrowTypes::kNumbers,
                    std::size_t most_rows = SIZE_MAX);
    /// The same two as a stream, which takes the result over. The caller releases the stream, and it counts
    /// as part of the Connection for thread safety.
    void export_arrow(ArrowArrayStream& stream, ArrowTypes types = ArrowTypes::kNumbers) &&;

    /// Runs to the end, passing over the remaining rows, and returns row_count().
    std::uint64_t finish();

    /// The rows that the statement changed or copied, or that have been read so far.
    std::uint64_t row_count() const;
    /// As PostgreSQL's: "INSERT 0 3", "CREATE TABLE". Empty if the text held no statement.
    std::string command_tag() const;

private:
    friend struct detail::Access;
    explicit Result(std::unique_ptr<engine::Cursor> cursor);

    std::unique_ptr<engine::Cursor> cursor_;
    Row row_;
};

}  // namespace sortie
