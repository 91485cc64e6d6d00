#pragma once

// The pages that are in memory, shared by every connection.
//
// Commits are copy-on-write, so a page that any snapshot can reach never changes. That removes most
// of what makes a buffer pool hard. Pages need no latches. And two threads that miss the same page
// need not wait for each other: each reads it into a frame of its own, and the later one gives its
// frame back.
//
// A hit takes the lock of one part of the lookup table, and adds to one atomic word. Only a miss
// takes the pool's mutex, which covers the free frames and the clock. The mutex comes first.

#include <array>
#include <boost/container/small_vector.hpp>
#include <mutex>

#include "storage/buffer/frames.hpp"
#include "storage/buffer/page_file.hpp"

namespace sortie::engine {

/// Thread-safe, but only the one writer may create, dirty, flush or discard pages.
class BufferPool final : public Reclaimer {
public:
    BufferPool(PageFile& file, Budget& budget, std::size_t descriptor_misalignment = 0);
    ~BufferPool() override;

    /// Null unless the page is in memory. If it is not, the file has it as it is now.
    Pin find(Place place);
    Pin fetch(PageRef page);
    /// A dirty frame of any content, for a place that holds nothing.
    Pin create(Place place);
    /// Offers a page that a scan has read and checked for itself, from a segment of `pages` pages.
    /// A segment that could not stay in the pool is not let in to push everything else out.
    void offer(Place place, const std::byte* page, SegmentId segment, std::size_t pages);
    /// Takes in a page that was read from the file, and is about to be fetched.
    void admit(Place place, const std::byte* page);

    /// Writes out those of `count` neighbouring pages that are dirty.
    void flush(Place first, Place count);
    /// Forgets a page that nobody can reach any more, dirty or not.
    void discard(Place place) noexcept;

    std::size_t reclaim(std::size_t bytes) noexcept override;
    PageFile& file() const { return file_; }
    std::size_t bytes() const { return frames_.backed() * Frames::kCost; }
    /// For tests: 0 whenever no statement is running.
    std::size_t pinned_frames();

private:
    static constexpr std::size_t kPartitions = 32;
    /// This many neighbouring pages share a partition, and a cache line of its buckets.
    static constexpr std::size_t kNeighbours = 16;

    struct alignas(kCacheLineBytes) Partition {
        std::mutex mutex;
        boost::container::small_vector<FrameId, kNeighbours> buckets;
        std::size_t size = 0;

        FrameId& bucket(Place place) {
            const std::size_t rank = place / (kNeighbours * kPartitions) * kNeighbours + place % kNeighbours;
            return buckets[rank & (buckets.size() - 1)];
        }
    };

    Partition& partition_of(Place place) { return partitions_[place / kNeighbours % kPartitions]; }
    FrameId& link_to(Partition& partition, Place place);
    void add_buckets(Partition& partition);
    FrameId take_frame(bool may_evict);
    template <class Fill>
    Pin install(FrameId id, Place place, SegmentId checked_for, Fill fill);
    bool evict_by_clock();
    bool evict(FrameId id) noexcept;
    void clean_from(FrameId first);
    std::size_t floor() const;

    PageFile& file_;
    Budget& budget_;
    std::mutex mutex_;
    Frames frames_;
    FrameId hand_ = 0;
    std::array<Partition, kPartitions> partitions_;
};

}  // namespace sortie::engine
