// What each algorithm costs. The unit is reading one row in a scan of a table, a few nanoseconds.
#pragma once

#include <algorithm>
#include <cmath>

#include "storage/catalog/table.hpp"

namespace sortie::engine {

/// Starting a plan again, for one row of another.
inline constexpr double kRunCost = 300;
/// Finding a key in an index.
inline constexpr double kSeekCost = 60;

// For each row.
inline constexpr double kSortCost = 5;
inline constexpr double kIncrementalSortCost = 3;
inline constexpr double kSortedAggregateCost = 4;
inline constexpr double kTopNCost = 0.5;
inline constexpr double kPairCost = 1;  // to make, or to test, a pair of a join's rows

/// Of fetching a row by an index.
inline double index_row_cost(const Table& table, const Index& index) {
    constexpr double kInOrder = 1.5;    // when the rows lie in the index's order
    constexpr double kCachedJump = 2;   // more when they do not, in a table that fits the CPU's cache
    constexpr double kJump = 25;        // and in one that does not
    constexpr double kSealedJump = 60;  // to a sealed row, whose values lie apart
    constexpr std::uint64_t kCachedPages = 1024;
    constexpr std::uint64_t kSmallPages = 64;  // however they are read, it takes no time

    double correlation = table.statistics ? table.statistics->columns[index.keys[0].column].correlation : 0;
    // Later keys shuffle the rows within each value of the first.
    if (index.keys.size() > 1) correlation *= 0.95;
    const double sealed =
        static_cast<double>(table.sealed_rows) / std::max(static_cast<double>(table.rows), 1.0);
    const double jump = std::lerp(table.pages <= kCachedPages ? kCachedJump : kJump, kSealedJump,
                                  table.pages <= kSmallPages ? 0 : sealed);
    return kInOrder + (1 - correlation * correlation) * jump;
}

/// Of touching one row of a hash table, which grows dearer as the table outgrows the caches.
inline double touch_cost(double rows, double width) {
    constexpr double kCachedBytes = 1 << 20;
    constexpr double kOverheadBytes = 16;
    const double bytes = rows * (width + kOverheadBytes);
    return 0.7 + 3 * bytes / (bytes + 8 * kCachedBytes);
}

/// `pairs` agree on the keys.
inline double hash_join_cost(double build_rows, double build_width, double probe_rows, double pairs) {
    const double touch = touch_cost(build_rows, build_width);
    // A row with no partner is turned away before the table is touched.
    return build_rows * (3 + build_width / 8 + 2 * touch) + probe_rows / 2 +
           std::min(pairs, probe_rows) * touch + pairs * kPairCost;
}

/// `pairs` agree on the keys, and lie within the bounds.
inline double sweep_join_cost(double stored_rows, double stored_width, double probe_rows, double pairs) {
    constexpr double kSearchCost = 4;
    constexpr double kRowsNotWorthASort = 256;  // among so few, a search takes no longer from any side
    return stored_rows * (2 * kSortCost + stored_width / 4) +
           probe_rows * (kSearchCost + (stored_rows > kRowsNotWorthASort ? kSortCost : 0)) +
           pairs * kPairCost;
}

inline double hash_aggregate_cost(double rows, double groups, double width) {
    const double touch = touch_cost(groups, width);
    return rows * (width / 16 + touch) + groups * (4 + 2 * touch);
}

/// Of putting rows in order, when only the first `wanted` will be read.
inline double sort_cost(double rows, double wanted) {
    return rows * kTopNCost + std::min(wanted, rows) * kSortCost;
}

}  // namespace sortie::engine
