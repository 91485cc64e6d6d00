#include "planner/estimate/block_sizing.hpp"

#include <algorithm>

#include "memory/block_cache.hpp"
#include "memory/free_list_context.hpp"
#include "types/row_layout.hpp"

namespace sortie::engine {
namespace {

constexpr std::size_t kMinBlockBytes = kKiB;      // a smaller block saves nothing worth a second one
constexpr std::size_t kMaxBlockBytes = 8 * kMiB;  // bounds the unused tail of the last block
constexpr double kEstimateMargin = 1.1;           // a slightly low estimate should still fit
constexpr std::size_t kRestartFraction = 4;       // a miss is more often near than far

SortMemoryPlan plan_blocks(double rows, double width, std::size_t share, BlockSizing sizing) {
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

}  // namespace

SortMemoryPlan plan_sort_memory(SortEstimate estimate, std::size_t share, const QuerySettings& settings) {
    auto [rows, width, bound, is_key_only] = estimate;
    if (bound) rows = std::min(rows, static_cast<double>(rows_before_pruning(*bound)));
    if (bound || settings.sort_allocator == SortAllocator::kFreeList)
        width = static_cast<double>(FreeListContext::chunk_bytes(static_cast<std::size_t>(width)));
    if (is_key_only && !bound) width = sizeof(std::uint64_t);
    return plan_blocks(rows, width, share, settings.block_sizing);
}

std::size_t rows_before_pruning(std::size_t survivors) {
    constexpr std::size_t kFewestRowsPerPruning = 256;
    return survivors + std::max(survivors, kFewestRowsPerPruning);
}

std::size_t fewest_rows_to_sort(std::size_t share, double width) {
    constexpr double kRowsWorthASort = 256;
    constexpr double kPartOfShare = 8;  // collecting small groups must not be what causes a spill
    return static_cast<std::size_t>(
        std::clamp(static_cast<double>(share) / kPartOfShare / width, 1.0, kRowsWorthASort));
}

double row_width(const ColumnList& all, std::span<const ColumnId> columns) {
    double width = std::max(std::ceil(static_cast<double>(columns.size()) / 8), 1.0);
    for (const ColumnId id : columns) width += stored_width(all[id].type) + all[id].length;
    return width;
}

}  // namespace sortie::engine
