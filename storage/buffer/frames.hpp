#pragma once

// The memory of the buffer pool, which grows and shrinks with what the budget can spare.
//
// The descriptors are one array, reserved for the largest pool there could be and touched only as
// far as it is used. Frames lie in slabs the size of a huge page. The pool grows at the low end and
// shrinks from the high end, so slabs come and go whole, except around frames that were pinned.

#include "memory/budget.hpp"
#include "storage/buffer/descriptor.hpp"

namespace sortie::engine {

/// Not thread-safe, except for reaching a descriptor.
class Frames {
public:
    /// A frame, its descriptor and its share of the lookup table.
    static constexpr std::size_t kCost = kPageBytes + sizeof(Descriptor) + 2 * sizeof(FrameId);

    /// `misalignment` shifts the descriptors, to measure what their alignment buys.
    Frames(Budget& budget, std::size_t misalignment) : budget_(budget), misalignment_(misalignment) {}
    Frames(const Frames&) = delete;
    ~Frames();

    Descriptor& operator[](FrameId id) const { return descriptors_[id]; }
    /// Every frame with memory is below this.
    FrameId end() const { return end_; }
    std::size_t backed() const { return backed_.load(std::memory_order_relaxed); }

    bool has_free() const { return first_free_ != kNoFrame; }
    /// A free frame, now with one pin.
    FrameId take_free();
    void add_free(FrameId id) noexcept;

    /// Adds free frames if the budget has memory to spare.
    bool grow_if_spare();
    /// Adds a free frame, for which the caller has charged kCost.
    void grow_charged() { back(1); }
    /// Gives the memory of the free frames from `first` on back to the system and the budget.
    std::size_t shrink(FrameId first) noexcept;

private:
    void back(FrameId count);
    void extend(bool huge);
    void unlink_free(FrameId id) noexcept;
    void discard_gap(FrameId first, FrameId end) noexcept;
    void trim_end() noexcept;

    Budget& budget_;
    std::size_t misalignment_;
    std::byte* array_ = nullptr;
    Descriptor* descriptors_ = nullptr;
    std::size_t capacity_ = 0;
    FrameId end_ = 0;
    std::atomic<std::size_t> backed_ = 0;
    /// Every frame below this has memory.
    FrameId first_gap_ = 0;
    FrameId first_free_ = kNoFrame;
};

}  // namespace sortie::engine
