#include "memory/block_cache.hpp"

#include <sys/mman.h>
#include <algorithm>
#include <bit>
#include <cstdint>
#include <new>

#include "memory/mapping.hpp"
#include "memory/poison.hpp"
#include "sortie/error.hpp"

namespace sortie::engine {
namespace {

// Eight sizes to each doubling, so that similar requests can reuse each other's blocks.
constexpr std::size_t kSizesPerDoubling = 8;

std::size_t size_step(std::size_t bytes) {
    return std::min(std::bit_floor(bytes) / kSizesPerDoubling, kHugePageBytes);
}

/// From here on every size is whole pages of the system's. Smaller blocks come from operator new.
std::size_t smallest_mapped() {
    return std::max(BlockCache::kSmallestCached, kSizesPerDoubling * system_page_bytes());
}

}  // namespace

BlockCache::BlockCache(Budget& budget, std::size_t limit) : budget_(budget), limit_(limit) {
    budget_.add_reclaimer(*this);
}

BlockCache::~BlockCache() {
    budget_.remove_reclaimer(*this);
    evict_down_to(0, 0);
}

std::size_t BlockCache::round_up(std::size_t bytes) {
    if (bytes < kSmallestCached) return bytes;
    const std::size_t step = size_step(bytes);
    return (bytes + step - 1) / step * step;
}

std::size_t BlockCache::round_down(std::size_t bytes) {
    return bytes < kSmallestCached ? bytes : bytes - bytes % size_step(bytes);
}

Block BlockCache::acquire(std::size_t bytes) {
    const std::size_t size = round_up(bytes);
    if (size >= kSmallestCached) {
        if (const Block block = take_cached(size); block.data != nullptr) return block;
    }
    budget_.charge(size);
    std::byte* data = allocate(size);
    if (data == nullptr) {
        budget_.release(size);
        fail_refused(size);
    }
    return {data, size};
}

std::byte* BlockCache::allocate(std::size_t size) noexcept {
    if (size < smallest_mapped()) return static_cast<std::byte*>(::operator new(size, std::nothrow));
    std::byte* start = map_memory(size);
    if (start == nullptr) return nullptr;
    if (size >= kHugePageBytes) madvise(start, size, MADV_HUGEPAGE);
    mapped_bytes_ += size;
    return start;
}

void BlockCache::free(Block block) noexcept {
    unpoison(block.data, block.size);
    if (block.size < smallest_mapped()) return ::operator delete(block.data);
    munmap(block.data, block.size);
    mapped_bytes_ -= block.size;
}

Block BlockCache::take_cached(std::size_t size) {
    const std::lock_guard lock(mutex_);
    for (std::size_t i = count_; i-- > 0;) {
        const Block block = cached_[i];
        if (block.size != size) continue;
        std::shift_left(cached_.data() + i, cached_.data() + count_--, 1);
        cached_bytes_ -= size;
        unpoison(block.data, size);
        return block;
    }
    return {};
}

void BlockCache::release(Block block) noexcept {
    if (block.size >= kSmallestCached) {
        const std::lock_guard lock(mutex_);
        if (block.size <= limit_) {
            evict_down_to(limit_ - block.size, kSlots - 1);
            poison(block.data, block.size);
            cached_[count_++] = block;
            cached_bytes_ += block.size;
            return;
        }
    }
    free(block);
    budget_.release(block.size);
}

Block BlockCache::trim(Block block, std::size_t bytes) noexcept {
    const std::size_t kept = round_up(std::max(bytes, smallest_mapped()));
    if (kept >= block.size) return block;
    unpoison(block.data + kept, block.size - kept);
    munmap(block.data + kept, block.size - kept);
    mapped_bytes_ -= block.size - kept;
    budget_.release(block.size - kept);
    return {block.data, kept};
}

std::size_t BlockCache::evict_down_to(std::size_t bytes, std::size_t blocks) noexcept {
    const std::size_t before = cached_bytes_;
    while (cached_bytes_ > bytes || count_ > blocks) {
        free(cached_[0]);
        cached_bytes_ -= cached_[0].size;
        std::shift_left(cached_.data(), cached_.data() + count_--, 1);
    }
    budget_.release(before - cached_bytes_);
    return before - cached_bytes_;
}

std::size_t BlockCache::reclaim(std::size_t bytes) noexcept {
    const std::lock_guard lock(mutex_);
    return evict_down_to(cached_bytes_ - std::min(bytes, cached_bytes_), kSlots);
}

void BlockCache::set_limit(std::size_t limit) {
    const std::lock_guard lock(mutex_);
    limit_ = limit;
    evict_down_to(limit, kSlots);
}

std::size_t BlockCache::limit() const {
    const std::lock_guard lock(mutex_);
    return limit_;
}

std::size_t BlockCache::cached_bytes() const {
    const std::lock_guard lock(mutex_);
    return cached_bytes_;
}

}  // namespace sortie::engine
