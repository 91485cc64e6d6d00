#include "planner/estimate/block_sizing.hpp"

#include <algorithm>

#include "memory/block_cache.hpp"
#include "types/row_layout.hpp"

namespace sortie::engine {
namespace {

constexpr std::size_t kMinBlockBytes = kKiB;      // a smaller block saves nothing worth a second one
constexpr std::size_t kMaxBlockBytes = 8 * kMiB;  // bounds the unused tail of the last block
constexpr double kEstimateMargin = 1.1;           // a slightly low estimate should still fit
constexpr std::size_t kRestartFraction = 4;       // a miss is more often near than far

}  // namespace

SortMemoryPlan plan_sort_memory(double rows, double width, std::size_t share, BlockSizing sizing) {
    const std::size_t largest = std::min(kMaxBlockBytes, share);
    if (sizing == BlockSizing::kFixed) return {{largest, largest, largest}};
    if (sizing == BlockSizing::kDoubling) return {{.maximum = largest}};

    const double rows_held =
        std::min(rows * kEstimateMargin, static_cast<double>(share) / (width + kArrayBytesPerSortedRow));
    const std::size_t wanted = BlockCache::round_up(static_cast<std::size_t>(rows_held * width));
    const std::size_t initial = std::clamp(wanted, kMinBlockBytes, largest);
    // An input that fills the largest block has not passed its estimate, and keeps that size.
    const std::size_t second =
        wanted > largest ? largest : std::max(initial / kRestartFraction, 2 * kMinBlockBytes);
    return {{initial, second, largest}, static_cast<std::size_t>(rows_held)};
}

double rows_per_sort(const Plan& node) {
    if (node.as<Sort>() && node.as<Sort>()->presorted == 0) return node.inputs[0].estimate.rows;
    return node.inputs[0].estimate.rows / std::max(node.estimate.groups, 1.0);
}

double row_width(const Query& query, std::span<const ColumnId> columns) {
    double width = std::max(std::ceil(static_cast<double>(columns.size()) / 8), 1.0);
    for (const ColumnId id : columns)
        width += stored_width(query.columns[id].type) + query.columns[id].length;
    return width;
}

}  // namespace sortie::engine
