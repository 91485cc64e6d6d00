#include "storage/buffer/frames.hpp"

#include <sys/mman.h>
#include <algorithm>
#include <new>

#include "memory/mapping.hpp"
#include "types/failure.hpp"

namespace sortie::engine {
namespace {

constexpr std::size_t kSlabBytes = kHugePageBytes;
constexpr FrameId kSlabFrames = kSlabBytes / kPageBytes;
// Left free, so that not every small allocation has to take a frame away first.
constexpr std::size_t kMostSlack = 16 * kMiB;

// With room for a misalignment.
std::size_t array_bytes(std::size_t capacity) { return (capacity + 1) * sizeof(Descriptor); }

std::byte* map_untouched(std::size_t bytes) {
    std::byte* start = map_memory(bytes, MAP_NORESERVE);
    if (start == nullptr) fail_refused(bytes);
    madvise(start, bytes, MADV_NOHUGEPAGE);
    return start;
}

}  // namespace

Frames::~Frames() {
    for (FrameId id = 0; id < end_; id += kSlabFrames) munmap(descriptors_[id].frame, kSlabBytes);
    if (array_ != nullptr) munmap(array_, array_bytes(capacity_));
    budget_.release(backed() * kCost);
}

FrameId Frames::take_free() {
    const FrameId id = first_free_;
    unlink_free(id);
    descriptors_[id].state = Descriptor::kBacked + 1;
    return id;
}

void Frames::add_free(FrameId id) noexcept {
    Descriptor& descriptor = descriptors_[id];
    descriptor.state = Descriptor::kBacked;
    descriptor.previous = kNoFrame;
    descriptor.next = std::exchange(first_free_, id);
    if (descriptor.next != kNoFrame) descriptors_[descriptor.next].previous = id;
}

void Frames::unlink_free(FrameId id) noexcept {
    const Descriptor& descriptor = descriptors_[id];
    (descriptor.previous == kNoFrame ? first_free_ : descriptors_[descriptor.previous].next) =
        descriptor.next;
    if (descriptor.next != kNoFrame) descriptors_[descriptor.next].previous = descriptor.previous;
}

bool Frames::grow_if_spare() {
    if (capacity_ > 0 && backed() == capacity_) return false;
    const std::size_t ceiling = budget_.limit() - std::min(budget_.limit() / 8, kMostSlack);
    const auto try_to_back = [&](FrameId count) {
        if (budget_.used() + count * kCost > ceiling || !budget_.charge_if_free(count * kCost)) return false;
        back(count);
        return true;
    };
    // The first slab is never huge, so that a small database stays small.
    const bool at_new_slab = backed() == end_ && end_ > 0 && end_ % kSlabFrames == 0;
    return (at_new_slab && try_to_back(kSlabFrames)) || try_to_back(1);
}

void Frames::back(FrameId count) {
    while (first_gap_ < end_ && descriptors_[first_gap_].state != 0) ++first_gap_;
    try {
        while (end_ < first_gap_ + count) extend(count == kSlabFrames);
    } catch (...) {
        budget_.release(count * kCost);
        throw;
    }
    for (FrameId i = count; i-- > 0;) add_free(first_gap_ + i);
    first_gap_ += count;
    backed_ += count;
}

void Frames::extend(bool huge) {
    if (array_ == nullptr) {
        const std::size_t slabs =
            std::clamp<std::size_t>(mappable_memory() / kSlabBytes, 1, kNoFrame / kSlabFrames);
        array_ = map_untouched(array_bytes(slabs * kSlabFrames));
        capacity_ = slabs * kSlabFrames;
        descriptors_ = reinterpret_cast<Descriptor*>(array_ + misalignment_);
    }
    if (end_ == capacity_) fail(sqlstate::kOutOfMemory, "out of memory: every page of the machine is pinned");
    const bool starts_slab = end_ % kSlabFrames == 0;
    std::byte* frame = starts_slab ? map_untouched(kSlabBytes) : descriptors_[end_ - 1].frame + kPageBytes;
    if (starts_slab && huge) madvise(frame, kSlabBytes, MADV_HUGEPAGE);
    new (descriptors_ + end_++) Descriptor{.frame = frame};
}

std::size_t Frames::shrink(FrameId first) noexcept {
    std::size_t count = 0;
    for (FrameId id = first; id < end_;) {
        const FrameId start = id;
        const FrameId stop = std::min(end_, (id / kSlabFrames + 1) * kSlabFrames);
        for (; id < stop && descriptors_[id].state == Descriptor::kBacked; ++id) {
            unlink_free(id);
            descriptors_[id].state = 0;
        }
        if (id == start) {
            ++id;
            continue;
        }
        discard_gap(start, id);
        count += id - start;
    }
    first_gap_ = std::min(first_gap_, first);
    backed_ -= count;
    trim_end();
    budget_.release(count * kCost);
    return count * kCost;
}

/// The frames are in one slab, and have just lost their memory.
void Frames::discard_gap(FrameId first, FrameId end) noexcept {
    const FrameId slab = first - first % kSlabFrames;
    std::byte* const base = descriptors_[slab].frame;
    // A page of the system's may hold several frames, and goes only with the last of them.
    while (first > slab && descriptors_[first - 1].state == 0) --first;
    while (end < slab + kSlabFrames && (end >= end_ || descriptors_[end].state == 0)) ++end;
    // Or the kernel would in time fill the gap again, to make the slab one huge page.
    madvise(base, kSlabBytes, MADV_NOHUGEPAGE);
    discard_pages(base + (first - slab) * kPageBytes, base + (end - slab) * kPageBytes);
}

void Frames::trim_end() noexcept {
    while (end_ > 0 && descriptors_[end_ - 1].state == 0) {
        if (--end_ % kSlabFrames != 0) continue;
        munmap(descriptors_[end_].frame, kSlabBytes);
        discard_pages(reinterpret_cast<std::byte*>(descriptors_ + end_), array_ + array_bytes(capacity_));
    }
    first_gap_ = std::min(first_gap_, end_);
}

}  // namespace sortie::engine
