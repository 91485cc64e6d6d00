#pragma once

#include <atomic>
#include <utility>

#include "memory/prefetch.hpp"
#include "storage/buffer/page.hpp"

namespace sortie::engine {

using FrameId = std::uint32_t;
inline constexpr FrameId kNoFrame = ~FrameId{0};

/// What the pool knows about one frame. Every pin writes to it, so it has a cache line to itself:
/// threads that pin neighbouring frames must not take a line from each other.
struct alignas(kCacheLineBytes) Descriptor {
    static constexpr std::uint32_t kPins = (1U << 24) - 1;
    /// The frame has memory, which is charged to the budget.
    static constexpr std::uint32_t kBacked = 1U << 24;
    /// It holds the page at `place`, and lookups find it.
    static constexpr std::uint32_t kMapped = 1U << 25;
    static constexpr std::uint32_t kDirty = 1U << 26;
    /// It is being written out so that it can be evicted.
    static constexpr std::uint32_t kCleaning = 1U << 27;
    /// It was pinned since the clock last passed.
    static constexpr std::uint32_t kUsed = 1U << 28;
    static constexpr SegmentId kUnchecked = ~SegmentId{0};

    /// The pin count and the flags.
    std::atomic<std::uint32_t> state = 0;
    /// The segment by whose rules the content is known to be well formed.
    std::atomic<SegmentId> checked_for = kUnchecked;
    Place place = 0;
    /// In a lookup chain if mapped, and otherwise in the free list, which also uses `previous`.
    FrameId next = kNoFrame;
    FrameId previous = kNoFrame;
    std::byte* frame = nullptr;
};
static_assert(sizeof(Descriptor) == kCacheLineBytes);
static_assert(alignof(Descriptor) == kCacheLineBytes);

/// Keeps a page in its frame. May be null.
class Pin {
public:
    Pin() = default;
    /// Takes over a pin that is already counted.
    explicit Pin(Descriptor& descriptor) : descriptor_(&descriptor) {}
    Pin(Pin&& other) noexcept : descriptor_(std::exchange(other.descriptor_, nullptr)) {}
    Pin& operator=(Pin&& other) noexcept {
        std::swap(descriptor_, other.descriptor_);
        return *this;
    }
    ~Pin() {
        if (descriptor_ != nullptr) descriptor_->state.fetch_sub(1, std::memory_order_release);
    }

    explicit operator bool() const { return descriptor_ != nullptr; }
    std::byte* data() const { return descriptor_->frame; }

    /// What follows the stamp.
    std::byte* body() const { return data() + sizeof(PageStamp); }

    bool is_dirty() const { return (descriptor_->state & Descriptor::kDirty) != 0; }
    void mark_dirty() const { descriptor_->state |= Descriptor::kDirty; }
    void mark_clean() const { descriptor_->state &= ~Descriptor::kDirty; }

    bool is_checked_for(SegmentId segment) const {
        return descriptor_->checked_for.load(std::memory_order_relaxed) == segment;
    }
    void mark_checked_for(SegmentId segment) const {
        descriptor_->checked_for.store(segment, std::memory_order_relaxed);
    }

private:
    Descriptor* descriptor_ = nullptr;
};

}  // namespace sortie::engine
