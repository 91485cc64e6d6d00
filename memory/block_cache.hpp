#pragma once

// Where contexts get their blocks.
//
// A large block costs a system call and then a page fault for every page touched, which for a small
// sort is more than the sorting. malloc hides that only when its mmap and trim thresholds happen to
// suit, and a library may not tune its host's malloc. So large blocks are mapped here and kept when
// freed. Kept blocks stay charged to the budget, and are the first thing it takes back.

#include <array>
#include <cstddef>
#include <mutex>

#include "memory/budget.hpp"

namespace sortie::engine {

struct Block {
    std::byte* data = nullptr;
    std::size_t size = 0;
};

/// Thread-safe.
class BlockCache final : public Reclaimer {
public:
    /// Blocks of this size and up are kept when freed. Smaller ones are left to operator new.
    static constexpr std::size_t kSmallestCached = 32 * kKiB;

    BlockCache(Budget& budget, std::size_t limit);
    ~BlockCache() override;

    /// The size of the block that acquire(bytes) gives: at most an eighth more.
    static std::size_t round_up(std::size_t bytes);
    /// The largest block size that is no more than `bytes`.
    static std::size_t round_down(std::size_t bytes);

    /// Charges the budget. Throws 53200.
    Block acquire(std::size_t bytes);
    void release(Block block) noexcept;
    /// Gives back the tail of a mapped block, keeping at least `bytes` in place.
    Block trim(Block block, std::size_t bytes) noexcept;

    std::size_t reclaim(std::size_t bytes) noexcept override;
    void set_limit(std::size_t limit);
    std::size_t limit() const;
    std::size_t cached_bytes() const;
    /// Of all blocks, those that do not come from operator new.
    std::size_t mapped_bytes() const { return mapped_bytes_; }
    Budget& budget() const { return budget_; }

private:
    static constexpr std::size_t kSlots = 128;  // few enough to search in a line

    std::byte* allocate(std::size_t size) noexcept;
    void free(Block block) noexcept;
    Block take_cached(std::size_t size);
    std::size_t evict_down_to(std::size_t bytes, std::size_t blocks) noexcept;

    Budget& budget_;
    std::atomic<std::size_t> mapped_bytes_ = 0;
    mutable std::mutex mutex_;
    std::size_t limit_;
    std::size_t cached_bytes_ = 0;
    std::size_t count_ = 0;
    std::array<Block, kSlots> cached_;  // oldest first
};

}  // namespace sortie::engine
