#pragma once

#include <optional>
#include <span>
#include <string>
#include "storage/catalog/table.hpp"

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

/// The entries from `low` up to, but not including, `high`.
struct EntryBounds {
    std::string low;
    std::string high;

    /// Makes them the range's. False if that is empty.
    bool assign(const IndexRange& range, const Table& table, const Index& index);
};

}  // namespace sortie::engine
