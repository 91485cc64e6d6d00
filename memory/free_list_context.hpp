#pragma once

// An allocator for chunks that are freed in no order.
//
// Sizes are rounded up to a power of two, and a freed chunk waits in the list for its size. Any
// pattern of frees is then reused, at the cost of a quarter of the memory on average. Chunks need
// no header, because a memory_resource is told the size again on deallocation.

#include <array>
#include <bit>

#include "memory/generation_context.hpp"

namespace sortie::engine {

class FreeListContext final : public Context {
public:
    explicit FreeListContext(Context* parent, BlockSizes sizes = {})
        : Context(parent), blocks_(this, sizes) {}
    ~FreeListContext() override { reset(); }

    /// What a request for `bytes` really takes.
    static std::size_t chunk_bytes(std::size_t bytes) {
        return bytes > kLargestClass ? bytes : std::bit_ceil(std::max(bytes, kSmallestClass));
    }

    /// If a new block is needed, it is no larger than `largest_block` or the chunk.
    std::byte* allocate_bytes(std::size_t bytes,
                              std::size_t largest_block = std::numeric_limits<std::size_t>::max()) {
        if (bytes > kLargestClass) [[unlikely]]
            return allocate_large(bytes);
        const std::size_t size = chunk_bytes(bytes);
        FreeChunk*& head = list_for(size);
        if (head == nullptr) return blocks_.allocate_bytes(size, largest_block);
        unpoison(head, size);
        return reinterpret_cast<std::byte*>(std::exchange(head, head->next));
    }

    /// Frees every chunk.
    void reset() noexcept;
    void trim() noexcept { blocks_.trim(); }
    std::size_t blocks_allocated() const { return blocks_.blocks_allocated() + large_allocated_; }
    std::size_t block_bytes_allocated() const { return blocks_.block_bytes_allocated() + large_bytes_; }

private:
    static constexpr std::size_t kSmallestClass = 16;       // keeps every chunk aligned
    static constexpr std::size_t kLargestClass = 8 * kKiB;  // above this, rounding wastes too much

    struct FreeChunk {
        FreeChunk* next;
    };
    /// Heads the block of a chunk above the largest class.
    struct alignas(16) LargeChunk {
        LargeChunk* previous;
        LargeChunk* next;
        std::size_t block_size;
    };

    FreeChunk*& list_for(std::size_t size) { return free_[static_cast<std::size_t>(std::countr_zero(size))]; }
    void* do_allocate(std::size_t bytes, std::size_t /*alignment*/) override { return allocate_bytes(bytes); }
    void do_deallocate(void* chunk, std::size_t bytes, std::size_t alignment) override;
    std::byte* allocate_large(std::size_t bytes);
    void free_large(LargeChunk* chunk) noexcept;

    GenerationContext blocks_;  // only ever bumped and reset
    std::array<FreeChunk*, std::countr_zero(kLargestClass) + 1> free_{};
    LargeChunk* large_ = nullptr;
    std::size_t large_allocated_ = 0;
    std::size_t large_bytes_ = 0;
};

}  // namespace sortie::engine
