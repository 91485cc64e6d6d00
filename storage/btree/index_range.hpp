#pragma once

#include <bitset>
#include <optional>
#include <span>
#include <string>
#include "storage/catalog/table.hpp"

namespace sortie::engine {

/// Which entries of an index to read. Each value has the form of its column, but may lie outside
/// the column's range. A NULL matches nothing, unless it says otherwise.
struct IndexRange {
    struct Bound {
        /// For one key, or as a row for those after it too, as far as they are not NULL.
        std::span<const Value> values;
        bool inclusive = true;
    };

    /// For the leading keys.
    std::span<const Value> equal;
    std::bitset<kMaxIndexKeys> matches_null;
    /// For the next key, in the order of values whatever its direction. All of these exclude NULLs.
    std::optional<Bound> lower;
    std::optional<Bound> upper;
    std::optional<Value> prefix;
    bool skips_nulls = false;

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
