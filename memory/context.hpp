#pragma once

// A node in the tree of memory owners: database, query, operator, worker.
//
// A context is charged when it takes a block, never when it hands out a chunk of one. That makes
// accounting cheap enough to be always on, and the charge is passed up the tree at once, so asking
// what an operator holds is one load.

#include <atomic>
#include <cstddef>
#include <memory_resource>

#include "memory/block_cache.hpp"

namespace sortie::engine {

/// Used as it is, a context makes each allocation a block of its own, which suits arrays and I/O
/// buffers, and is thread-safe. Subclasses cut blocks into chunks and belong to one thread at a time.
/// A parent outlives its children. Alignments up to 16 are supported.
class Context : public std::pmr::memory_resource {
public:
    explicit Context(BlockCache& cache) : cache_(cache) {}
    explicit Context(Context* parent) : cache_(parent->cache_), parent_(parent) {}
    Context(const Context&) = delete;

    /// At least `bytes`, uninitialized. Throws 53200.
    Block acquire_block(std::size_t bytes);
    void release_block(Block block) noexcept;
    /// See BlockCache::trim.
    Block trim_block(Block block, std::size_t bytes) noexcept;

    /// Held by this context and those below it.
    std::size_t bytes() const { return bytes_.load(std::memory_order_relaxed); }
    std::size_t peak_bytes() const { return peak_bytes_.load(std::memory_order_relaxed); }
    Budget& budget() const { return cache_.budget(); }

protected:
    void* do_allocate(std::size_t bytes, std::size_t alignment) override;
    void do_deallocate(void* chunk, std::size_t bytes, std::size_t alignment) override;
    bool do_is_equal(const memory_resource& other) const noexcept override { return this == &other; }

private:
    void uncount(std::size_t bytes) noexcept;

    BlockCache& cache_;
    Context* parent_ = nullptr;
    std::atomic<std::size_t> bytes_ = 0;
    std::atomic<std::size_t> peak_bytes_ = 0;
};

}  // namespace sortie::engine
