#pragma once

// Rows that come from outside the database file: generate_series, files, the host's records.

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "types/column_bounds.hpp"
#include "types/interrupt.hpp"
#include "types/ordering.hpp"
#include "types/vector.hpp"

namespace sortie::engine {

/// One pass over a source.
class RowStream {
public:
    virtual ~RowStream() = default;
    /// Called first. Rows outside any of the bounds, whose columns are the source's, may be left out.
    virtual void guide(std::span<const ColumnBounds> /*bounds*/, const Interrupt& /*interrupt*/) {}
    /// For a stream that only the statement's thread may draw on, though any may read what it drew. Called
    /// there between waves: makes more morsels ready, and returns their divisible bytes. Nothing if there are
    /// no more.
    virtual std::optional<double> fetch() { return {}; }
    /// Moves to the next morsel, of about `rows` rows if it has the choice, and returns its number; nothing
    /// at the end. It leaves failing to next(). A stream that cannot be divided is one morsel.
    virtual std::optional<std::size_t> take_morsel(std::size_t /*rows*/) {
        return std::exchange(is_taken_, true) ? std::nullopt : std::optional<std::size_t>(0);
    }

    /// Resets and fills a vector for each wanted column. Returns the number of rows: at most
    /// kBatchRows, fewer if they are wide, and 0 at the morsel's end. Bytes stay valid until the next call.
    virtual std::size_t next(std::span<Vector> columns) = 0;
    /// How much has been read, from 0 to 1, if that is known.
    virtual std::optional<double> progress() const { return {}; }
    /// Another reader of the same pass, for another thread: each morsel goes to just one of them. Called
    /// before any is read, and only if the source has divisible_bytes().
    virtual std::unique_ptr<RowStream> share() { return nullptr; }

private:
    bool is_taken_ = false;
};

class RowSource {
public:
    struct Column {
        std::string name;
        Type type;
        /// The average length of a Bytes value, if known.
        std::optional<double> average_length;
    };
    struct OrderKey {
        std::size_t column;
        Direction direction;
    };

    virtual ~RowSource() = default;

    /// For EXPLAIN.
    virtual std::string name() const = 0;
    virtual std::vector<Column> columns() const = 0;
    /// An argument that is not known while planning is passed as NULL.
    virtual std::optional<double> estimate_rows(std::span<const Value> args) const = 0;
    /// The order in which the rows come, if any.
    virtual std::vector<OrderKey> order(std::span<const Value> /*args*/) const { return {}; }

    /// If threads can share a pass over it: how many bytes of a table would take as long to read.
    virtual std::optional<double> divisible_bytes(std::span<const Value> /*args*/) const { return {}; }
    /// Whether its streams make use of bounds.
    virtual bool takes_bounds() const { return false; }
    /// Whether opening it, reading it or closing it may run code of the host's.
    virtual bool may_call_host() const { return true; }
    /// Whether a query that has begun to read it may start over. A pipe, or the host's rows, would be gone.
    virtual bool can_start_again(std::span<const Value> args) const {
        return !may_call_host() || divisible_bytes(args);
    }
    /// `wanted` lists positions in columns(), ascending.
    virtual std::unique_ptr<RowStream> open(std::span<const Value> args, std::span<const std::size_t> wanted,
                                            Context& context) const = 0;
};

}  // namespace sortie::engine
