#include "memory/generation_context.hpp"

#include <algorithm>

namespace sortie::engine {
namespace {

// A chunk above this part of the largest block gets its own, which bounds the tail it could waste.
constexpr std::size_t kOversizedFraction = 8;

}  // namespace

GenerationContext::GenerationContext(Context* parent, BlockSizes sizes)
    : Context(parent), sizes_(sizes), next_block_bytes_(sizes.minimum) {}

GenerationContext::~GenerationContext() {
    reset();
    release_block(keeper_);
}

void* GenerationContext::do_allocate(std::size_t bytes, std::size_t alignment) {
    const std::size_t padding = -reinterpret_cast<std::uintptr_t>(hot_.next) & (alignment - 1);
    if (padding + bytes >= static_cast<std::size_t>(hot_.end - hot_.next)) {
        return allocate_in_new_block(bytes, sizes_.maximum);
    }
    hot_.next += padding;
    return bump(bytes);
}

std::byte* GenerationContext::allocate_in_new_block(std::size_t bytes, std::size_t largest_block) {
    // Made first, so that nothing can fail while a block is in no list.
    if (full_.size() == full_.capacity()) full_.reserve(2 * full_.size());

    const bool fits_first_block = keeper_.data == nullptr && bytes < sizes_.initial;
    if (bytes > sizes_.maximum / kOversizedFraction && !fits_first_block) {
        const Block own = new_block(bytes);
        unpoison(own.data, bytes);
        retire({own, 1});
        return own.data;
    }
    const Block block = take_empty_block(bytes + 1, largest_block);
    if (current_.data != nullptr) retire({current_, hot_.live_chunks});
    make_current(block);
    return bump(bytes);
}

Block GenerationContext::take_empty_block(std::size_t bytes, std::size_t largest_block) {
    if (keeper_is_empty_ && keeper_.size >= bytes) {
        keeper_is_empty_ = false;
        return keeper_;
    }
    if (spare_.size >= bytes) return std::exchange(spare_, {});

    const auto new_block_near = [&](std::size_t planned) {
        return new_block(std::max(bytes, std::min(planned, BlockCache::round_down(largest_block))));
    };
    if (keeper_.data == nullptr) return keeper_ = new_block_near(sizes_.initial);
    const Block block = new_block_near(std::min(next_block_bytes_, sizes_.maximum));
    next_block_bytes_ = std::min(2 * std::max(next_block_bytes_, block.size), sizes_.maximum);
    return block;
}

Block GenerationContext::new_block(std::size_t bytes) {
    const Block block = acquire_block(bytes);
    poison(block.data, block.size);
    ++blocks_allocated_;
    block_bytes_allocated_ += block.size;
    return block;
}

void GenerationContext::make_current(Block block) {
    current_ = block;
    hot_ = {block.data, block.data + block.size, 0};
}

void GenerationContext::retire(Generation generation) {
    if (generation.live_chunks == 0) return recycle(generation.block);
    const auto start = [](const Generation& other) { return other.block.data; };
    full_.insert(std::ranges::upper_bound(full_, generation.block.data, {}, start), generation);
}

void GenerationContext::recycle(Block block) noexcept {
    poison(block.data, block.size);
    if (block.data == keeper_.data) {
        keeper_is_empty_ = true;
        return;
    }
    if (block.size > spare_.size && block.size <= BlockCache::round_up(sizes_.maximum))
        std::swap(block, spare_);
    release_block(block);
}

void GenerationContext::do_deallocate(void* chunk, std::size_t bytes, std::size_t /*alignment*/) {
    auto* address = static_cast<std::byte*>(chunk);
    poison(address, bytes);
    if (address >= current_.data && address < hot_.end) {
        if (--hot_.live_chunks == 0) hot_.next = current_.data;
        return;
    }
    const auto start = [](const Generation& other) { return other.block.data; };
    const auto owner = std::ranges::upper_bound(full_, address, {}, start) - 1;
    if (--owner->live_chunks > 0) return;
    recycle(owner->block);
    full_.erase(owner);
}

void GenerationContext::reset() noexcept {
    for (const Generation& generation : full_) {
        if (generation.block.data != keeper_.data) release_block(generation.block);
    }
    full_.clear();
    if (current_.data != keeper_.data) release_block(current_);
    release_block(std::exchange(spare_, {}));
    poison(keeper_.data, keeper_.size);
    keeper_is_empty_ = false;
    make_current(keeper_);
    next_block_bytes_ = sizes_.minimum;
}

void GenerationContext::trim() noexcept {
    release_block(std::exchange(spare_, {}));
    if (current_.data == nullptr) return;
    const bool is_keeper = current_.data == keeper_.data;
    if (hot_.live_chunks == 0) {
        release_block(current_);
        make_current({});
    } else {
        current_ = trim_block(current_, static_cast<std::size_t>(hot_.next - current_.data));
        hot_.end = current_.data + current_.size;
    }
    if (is_keeper) keeper_ = current_;
}

}  // namespace sortie::engine
