#pragma once

// An allocator for chunks that die at about the same time, or in the order they were born.
//
// Allocation moves a pointer. Chunks have no header and their sizes are not rounded, so rows lie
// back to back. The price is that a freed chunk is not reused: a block counts its live chunks and
// becomes free when the count reaches zero. One survivor pins a whole block, so this is the wrong
// allocator for memory freed in no order.
//
// Two empty blocks may be held. The keeper, the first block, survives reset(), so an operator that
// resets for each small group never leaves it. The spare is the last block that emptied, so a
// first-in first-out queue cycles between blocks without asking for more.

#include <boost/container/small_vector.hpp>
#include <cstdint>
#include <limits>
#include <span>

#include "memory/block_sizes.hpp"
#include "memory/context.hpp"
#include "memory/poison.hpp"

namespace sortie::engine {

class GenerationContext final : public Context {
public:
    /// Takes no memory until the first allocation.
    explicit GenerationContext(Context* parent, BlockSizes sizes = {});
    ~GenerationContext() override;

    /// An unaligned chunk. If a new block is needed, it is no larger than `largest_block` or the chunk.
    std::byte* allocate_bytes(std::size_t bytes,
                              std::size_t largest_block = std::numeric_limits<std::size_t>::max()) {
        if (bytes >= static_cast<std::size_t>(hot_.end - hot_.next)) [[unlikely]] {
            return allocate_in_new_block(bytes, largest_block);
        }
        return bump(bytes);
    }

    /// Many chunks with one test, if the current block has room for their `total`. Otherwise false.
    bool allocate_each(std::span<const std::uint32_t> sizes, std::size_t total, std::byte** chunks) {
        if (total >= static_cast<std::size_t>(hot_.end - hot_.next)) return false;
        std::byte* next = bump(total);
        hot_.live_chunks += sizes.size() - 1;
        for (const std::uint32_t size : sizes) *chunks++ = std::exchange(next, next + size);
        return true;
    }

    /// Frees every chunk, and every block but the keeper.
    void reset() noexcept;
    /// Gives back what is held but unused: the spare, and the tail of the current block.
    void trim() noexcept;

    /// How many blocks were ever taken, and their total size.
    std::size_t blocks_allocated() const { return blocks_allocated_; }
    std::size_t block_bytes_allocated() const { return block_bytes_allocated_; }

private:
    struct Generation {
        Block block;
        std::size_t live_chunks = 0;
    };
    /// All that the allocation path touches.
    struct alignas(32) Hot {
        std::byte* next = nullptr;
        std::byte* end = nullptr;
        std::size_t live_chunks = 0;
    };
    static_assert(sizeof(Hot) == 32, "must not straddle a cache line");

    std::byte* bump(std::size_t bytes) {
        ++hot_.live_chunks;
        unpoison(hot_.next, bytes);
        return std::exchange(hot_.next, hot_.next + bytes);
    }
    void* do_allocate(std::size_t bytes, std::size_t alignment) override;
    void do_deallocate(void* chunk, std::size_t bytes, std::size_t alignment) override;

    std::byte* allocate_in_new_block(std::size_t bytes, std::size_t largest_block);
    Block take_empty_block(std::size_t bytes, std::size_t largest_block);
    Block new_block(std::size_t bytes);
    void make_current(Block block);
    void retire(Generation generation);
    void recycle(Block block) noexcept;

    Hot hot_;
    Block current_;
    boost::container::small_vector<Generation, 2> full_;  // by address
    Block keeper_;
    bool keeper_is_empty_ = false;
    Block spare_;
    BlockSizes sizes_;
    std::size_t next_block_bytes_;
    std::size_t blocks_allocated_ = 0;
    std::size_t block_bytes_allocated_ = 0;
};

}  // namespace sortie::engine
