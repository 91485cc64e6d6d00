#include "storage/buffer/buffer_pool.hpp"

#include <boost/container/static_vector.hpp>
#include <cassert>
#include <cstring>
#include <exception>

namespace sortie::engine {
namespace {

constexpr std::size_t kFewestFrames = 48;     // the upper levels of a few trees
constexpr std::size_t kFewestReclaimed = 32;  // shares out the cost of the system calls
constexpr std::size_t kKeptPartOfLimit = 32;  // the budget cannot take so much back from the pool
constexpr std::uint32_t kIdleMask = Descriptor::kPins | Descriptor::kMapped;

template <class T>
using Run = boost::container::static_vector<T, PageFile::kLongestRun>;

bool is_idle(std::uint32_t state) { return (state & kIdleMask) == Descriptor::kMapped; }

}  // namespace

BufferPool::BufferPool(PageFile& file, Budget& budget, std::size_t descriptor_misalignment)
    : file_(file), budget_(budget), frames_(budget, descriptor_misalignment) {
    for (Partition& partition : partitions_) partition.buckets.assign(kNeighbours, kNoFrame);
    budget_.add_reclaimer(*this);
}

BufferPool::~BufferPool() { budget_.remove_reclaimer(*this); }

FrameId& BufferPool::link_to(Partition& partition, Place place) {
    FrameId* link = &partition.bucket(place);
    while (*link != kNoFrame && frames_[*link].place != place) link = &frames_[*link].next;
    return *link;
}

Pin BufferPool::find(Place place) {
    Partition& partition = partition_of(place);
    std::unique_lock lock(partition.mutex);
    const FrameId id = link_to(partition, place);
    if (id == kNoFrame) return {};
    Descriptor& descriptor = frames_[id];
    const std::uint32_t state = descriptor.state.fetch_add(1, std::memory_order_acquire);
    lock.unlock();
    if ((state & Descriptor::kUsed) == 0) descriptor.state |= Descriptor::kUsed;
    if ((state & Descriptor::kCleaning) != 0) [[unlikely]] {
        const std::lock_guard wait_for_the_write(mutex_);
    }
    return Pin(descriptor);
}

Pin BufferPool::fetch(PageRef page) {
    for (;;) {
        if (Pin pin = find(page.place)) return pin;
        const auto read = [&](std::byte* frame) { file_.read({&page, 1}, frame); };
        if (Pin pin = install(take_frame(true), page.place, Descriptor::kUnchecked, read)) return pin;
    }
}

Pin BufferPool::create(Place place) {
    Pin pin = install(take_frame(true), place, Descriptor::kUnchecked, [](std::byte*) {});
    assert(pin);
    pin.mark_dirty();
    return pin;
}

void BufferPool::offer(Place place, const std::byte* page, SegmentId segment, std::size_t pages) {
    const std::size_t quarter = budget_.limit() / Frames::kCost / 4;
    if (pages > 3 * quarter) return;
    const FrameId id = take_frame(pages <= quarter);
    if (id == kNoFrame) return;
    install(id, place, segment, [&](std::byte* frame) { std::memcpy(frame, page, kPageBytes); });
}

void BufferPool::admit(Place place, const std::byte* page) {
    install(take_frame(true), place, Descriptor::kUnchecked,
            [&](std::byte* frame) { std::memcpy(frame, page, kPageBytes); });
}

/// Fills a frame from take_frame() and lets lookups find it. Null if another thread was quicker.
template <class Fill>
Pin BufferPool::install(FrameId id, Place place, SegmentId checked_for, Fill fill) {
    Descriptor& descriptor = frames_[id];
    const auto give_back = [&] {
        const std::lock_guard lock(mutex_);
        frames_.add_free(id);
    };
    try {
        fill(descriptor.frame);
        Partition& partition = partition_of(place);
        const std::lock_guard lock(partition.mutex);
        if (partition.size >= partition.buckets.size()) add_buckets(partition);
        if (FrameId& link = link_to(partition, place); link == kNoFrame) {
            link = id;
            ++partition.size;
            descriptor.place = place;
            descriptor.next = kNoFrame;
            descriptor.checked_for.store(checked_for, std::memory_order_relaxed);
            descriptor.state |= Descriptor::kMapped;
            return Pin(descriptor);
        }
    } catch (...) {
        give_back();
        throw;
    }
    give_back();
    return {};
}

void BufferPool::add_buckets(Partition& partition) {
    decltype(partition.buckets) chains(2 * partition.buckets.size(), kNoFrame);
    chains.swap(partition.buckets);
    for (FrameId next : chains) {
        while (next != kNoFrame) {
            const FrameId id = std::exchange(next, frames_[next].next);
            frames_[id].next = std::exchange(partition.bucket(frames_[id].place), id);
        }
    }
}

std::size_t BufferPool::floor() const {
    return std::max(kFewestFrames, budget_.limit() / kKeptPartOfLimit / Frames::kCost);
}

FrameId BufferPool::take_frame(bool may_evict) {
    std::unique_lock lock(mutex_);
    if (frames_.has_free() || frames_.grow_if_spare()) return frames_.take_free();
    if (!may_evict) return kNoFrame;
    if (frames_.backed() < floor() || !evict_by_clock()) {
        lock.unlock();  // the budget may call reclaim()
        budget_.charge(Frames::kCost);
        lock.lock();
        frames_.grow_charged();
    }
    return frames_.take_free();
}

bool BufferPool::evict_by_clock() {
    // On a full disk dirty pages cannot leave, but readers can still take turns in the clean frames.
    std::exception_ptr write_failure;
    for (std::size_t steps = 2 * std::size_t{frames_.end()}; steps > 0; --steps) {
        const FrameId id = hand_ < frames_.end() ? hand_ : 0;
        hand_ = id + 1;
        const std::uint32_t state = frames_[id].state;
        if (!is_idle(state)) continue;
        if ((state & Descriptor::kUsed) != 0) {
            frames_[id].state &= ~Descriptor::kUsed;
            continue;
        }
        try {
            if (!write_failure) clean_from(id);
        } catch (const std::exception&) {
            write_failure = std::current_exception();
        }
        if (evict(id)) return true;
    }
    if (write_failure) std::rethrow_exception(write_failure);
    return false;
}

/// Frees a frame if it is clean and not pinned.
bool BufferPool::evict(FrameId id) noexcept {
    Descriptor& descriptor = frames_[id];
    if (!is_idle(descriptor.state)) return false;
    Partition& partition = partition_of(descriptor.place);
    const std::lock_guard lock(partition.mutex);
    if ((descriptor.state & (Descriptor::kPins | Descriptor::kDirty)) != 0) return false;
    link_to(partition, descriptor.place) = descriptor.next;
    --partition.size;
    frames_.add_free(id);
    return true;
}

/// Writes a frame out if it is dirty and idle, along with the next ones if their pages follow its
/// own in the file, as those of a load do.
void BufferPool::clean_from(FrameId first) {
    Run<std::byte*> pages;
    for (FrameId id = first; id < frames_.end() && pages.size() < pages.capacity(); ++id) {
        Descriptor& descriptor = frames_[id];
        std::uint32_t state = descriptor.state;
        if (!is_idle(state) || (state & Descriptor::kDirty) == 0) break;
        if (descriptor.place != frames_[first].place + pages.size()) break;
        if (!descriptor.state.compare_exchange_strong(state, state | Descriptor::kCleaning)) break;
        pages.push_back(descriptor.frame);
    }
    const auto clear = [&](std::uint32_t flags) {
        for (FrameId i = 0; i < pages.size(); ++i) frames_[first + i].state &= ~flags;
    };
    try {
        if (!pages.empty()) file_.write(frames_[first].place, {pages.data(), pages.size()});
    } catch (...) {
        clear(Descriptor::kCleaning);
        throw;
    }
    clear(Descriptor::kCleaning | Descriptor::kDirty);
}

void BufferPool::flush(Place first, Place count) {
    for (Place place = first; place < first + count;) {
        Run<Pin> pins;
        Run<std::byte*> pages;
        const Place start = place;
        while (place < first + count && pins.size() < pins.capacity()) {
            Pin pin = find(place++);
            if (!pin || !pin.is_dirty()) break;
            pages.push_back(pin.data());
            pins.push_back(std::move(pin));
        }
        if (!pages.empty()) file_.write(start, {pages.data(), pages.size()});
        for (const Pin& pin : pins) pin.mark_clean();
    }
}

void BufferPool::discard(Place place) noexcept {
    const std::lock_guard lock(mutex_);
    Partition& partition = partition_of(place);
    std::unique_lock lookup(partition.mutex);
    const FrameId id = link_to(partition, place);
    lookup.unlock();
    if (id == kNoFrame) return;
    frames_[id].state &= ~Descriptor::kDirty;
    [[maybe_unused]] const bool was_unpinned = evict(id);
    assert(was_unpinned);
}

std::size_t BufferPool::reclaim(std::size_t bytes) noexcept {
    const std::lock_guard lock(mutex_);
    const std::size_t above_floor = frames_.backed() - std::min(frames_.backed(), floor());
    const std::size_t wanted = std::min(std::max(bytes / Frames::kCost + 1, kFewestReclaimed), above_floor);
    std::size_t freed = 0;
    bool can_write = true;
    FrameId first = frames_.end();
    while (freed < wanted && first > 0) {
        const FrameId stop = first;
        first -= static_cast<FrameId>(std::min<std::size_t>(wanted - freed, first));
        for (FrameId id = first; id < stop; ++id) {
            try {
                if (can_write) clean_from(id);
            } catch (const std::exception&) {
                can_write = false;  // the writer will meet the failure itself
            }
            freed += frames_[id].state == Descriptor::kBacked || evict(id);
        }
    }
    return frames_.shrink(first);
}

std::size_t BufferPool::pinned_frames() {
    const std::lock_guard lock(mutex_);
    std::size_t count = 0;
    for (FrameId id = 0; id < frames_.end(); ++id) count += (frames_[id].state & Descriptor::kPins) != 0;
    return count;
}

}  // namespace sortie::engine
