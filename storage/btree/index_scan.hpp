#pragma once

#include <optional>

#include "storage/heap/heap_scan.hpp"

namespace sortie::engine {

/// Which entries of an index to read. Each value has the form of its column, but may lie outside
/// the column's range. A NULL matches nothing.
struct IndexRange {
    struct Bound {
        Value value;
        bool inclusive = true;
    };

    /// For the leading keys.
    std::span<const Value> equal;
    /// For the next key, in the order of values whatever its direction. Either excludes NULLs.
    std::optional<Bound> lower;
    std::optional<Bound> upper;
    bool backward = false;
    /// Cuts on that key too, but in the index's order, in which a NULL has its place.
    std::optional<Value> after;
    std::optional<Value> through;
};

/// Reads a table's rows in the order of an index. Batches start small and grow, so that reading
/// only the first rows is cheap.
class IndexScan {
public:
    IndexScan(const Snapshot& snapshot, const Table& table, const Index& index, Context& context,
              bool with_ids);
    ~IndexScan();

    /// Comes before next(), and may come again at any time. The range is not kept.
    void seek(const IndexRange& range);
    /// Right after a forward seek(), passes over entries without reading their rows.
    void skip(std::size_t entries);
    ScannedRows next();

private:
    struct State;
    std::unique_ptr<State> state_;
};

}  // namespace sortie::engine
