#pragma once

#include "memory/array.hpp"
#include "storage/buffer/buffer_pool.hpp"
#include "storage/spill/io_queue.hpp"

namespace sortie::engine {

/// Brings pages that a reader is about to fetch into the pool, all at once. Neighbours take one read. Those
/// that the system has not cached go to io_uring together, so the disk works on them side by side.
class PageLoader {
public:
    PageLoader(BufferPool& pool, SpillSpace& space, Context& context);

    /// How many pages it takes at a time: few enough that the pool keeps them until they are used.
    std::size_t capacity() const { return capacity_; }
    /// False if it has no room for the page. One that is in the pool takes none.
    bool want(PageRef page);
    bool is_idle() const { return wanted_.empty(); }
    /// Loads the wanted pages.
    void load();

private:
    BufferPool& pool_;
    std::size_t capacity_;
    Array<PageRef> wanted_;
    Array<std::byte> buffer_;
    IoQueue queue_;
};

}  // namespace sortie::engine
