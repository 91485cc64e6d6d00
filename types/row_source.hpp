#pragma once

// Rows that come from outside the database file: generate_series, a CSV file, the host's records.

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "types/ordering.hpp"
#include "types/vector.hpp"

namespace sortie::engine {

/// One pass over a source.
class RowStream {
public:
    virtual ~RowStream() = default;
    /// Resets and fills a vector for each wanted column. Returns the number of rows: at most
    /// kBatchRows, fewer if they are wide, and 0 at the end. Bytes stay valid until the next call.
    virtual std::size_t next(std::span<Vector> columns) = 0;
    /// How much has been read, from 0 to 1, if that is known.
    virtual std::optional<double> progress() const { return {}; }
    /// Another reader of the same pass, for another thread: each row goes to just one of them. Called
    /// before any is read, and only if the source has divisible_bytes().
    virtual std::unique_ptr<RowStream> share() { return nullptr; }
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

    /// Its size, if threads can share a pass over it, and otherwise 0.
    virtual std::uint64_t divisible_bytes() const { return 0; }
    /// `wanted` lists positions in columns(), ascending.
    virtual std::unique_ptr<RowStream> open(std::span<const Value> args, std::span<const std::size_t> wanted,
                                            Context& context) const = 0;
};

}  // namespace sortie::engine
