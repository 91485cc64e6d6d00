#include "memory/free_list_context.hpp"

#include <new>

namespace sortie::engine {

void FreeListContext::do_deallocate(void* chunk, std::size_t bytes, std::size_t /*alignment*/) {
    if (bytes > kLargestClass) return free_large(static_cast<LargeChunk*>(chunk) - 1);
    const std::size_t size = chunk_bytes(bytes);
    FreeChunk*& head = list_for(size);
    head = new (chunk) FreeChunk{head};
    poison(chunk, size);
}

std::byte* FreeListContext::allocate_large(std::size_t bytes) {
    const Block block = acquire_block(sizeof(LargeChunk) + bytes);
    auto* chunk = new (block.data) LargeChunk{nullptr, large_, block.size};
    if (large_ != nullptr) large_->previous = chunk;
    large_ = chunk;
    ++large_allocated_;
    large_bytes_ += block.size;
    return block.data + sizeof(LargeChunk);
}

void FreeListContext::free_large(LargeChunk* chunk) noexcept {
    (chunk->previous != nullptr ? chunk->previous->next : large_) = chunk->next;
    if (chunk->next != nullptr) chunk->next->previous = chunk->previous;
    release_block({reinterpret_cast<std::byte*>(chunk), chunk->block_size});
}

void FreeListContext::reset() noexcept {
    while (large_ != nullptr) free_large(large_);
    free_.fill(nullptr);
    blocks_.reset();
}

}  // namespace sortie::engine
