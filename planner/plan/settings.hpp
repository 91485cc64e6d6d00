#pragma once

#include <cstddef>
#include <cstdint>

#include "types/time_zone.hpp"

namespace sortie::engine {

enum class SortAllocator : std::uint8_t { kGeneration, kFreeList };
enum class BlockSizing : std::uint8_t { kPlanner, kDoubling, kFixed };

/// The settings that shape a plan and its execution.
struct QuerySettings {
    /// 0 gives each node its share of the memory limit.
    std::size_t work_mem = 0;
    std::size_t threads = 1;
    double row_estimate_scale = 1;
    SortAllocator sort_allocator = SortAllocator::kGeneration;
    BlockSizing block_sizing = BlockSizing::kPlanner;
    TimeZone zone;
    bool enable_incremental_sort = true;
    bool enable_hashagg = true;
    bool enable_indexscan = true;
    /// For tests: each node that can spill does so once, after its first rows.
    bool force_spill = false;

    /// For tests: morsels are tiny, and every pipeline that can have several workers has them.
    bool force_parallel = false;
    /// For tests: each write seals all of its table, into tiny groups.
    bool force_seal = false;

    std::size_t most_workers() const { return force_parallel && threads < 3 ? 3 : threads; }
    bool must_spill(std::size_t rows_held) const { return force_spill && rows_held >= 2; }

    bool operator==(const QuerySettings&) const = default;
};

}  // namespace sortie::engine
