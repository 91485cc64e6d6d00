#include "memory/context.hpp"

namespace sortie::engine {

Block Context::acquire_block(std::size_t bytes) {
    const Block block = cache_.acquire(bytes);
    for (Context* context = this; context != nullptr; context = context->parent_) {
        const std::size_t now = context->bytes_.fetch_add(block.size, std::memory_order_relaxed) + block.size;
        std::size_t peak = context->peak_bytes();
        while (peak < now && !context->peak_bytes_.compare_exchange_weak(peak, now)) {
        }
    }
    return block;
}

void Context::release_block(Block block) noexcept {
    if (block.data == nullptr) return;
    uncount(block.size);
    cache_.release(block);
}

Block Context::trim_block(Block block, std::size_t bytes) noexcept {
    const Block kept = cache_.trim(block, bytes);
    uncount(block.size - kept.size);
    return kept;
}

void Context::uncount(std::size_t bytes) noexcept {
    for (Context* context = this; context != nullptr; context = context->parent_) {
        context->bytes_.fetch_sub(bytes, std::memory_order_relaxed);
    }
}

void* Context::do_allocate(std::size_t bytes, std::size_t /*alignment*/) { return acquire_block(bytes).data; }

void Context::do_deallocate(void* chunk, std::size_t bytes, std::size_t /*alignment*/) {
    release_block({static_cast<std::byte*>(chunk), BlockCache::round_up(bytes)});
}

}  // namespace sortie::engine
