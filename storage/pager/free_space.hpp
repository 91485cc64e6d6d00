#pragma once

// Which places in the file are free, and when the others will be.
//
// None of this is stored. The first writer finds the used places by reading the map pages, a
// five-hundredth of the file. So there is no free list to commit, or to get wrong in a crash.
//
// A page that the writer replaces may still be seen by snapshots: by exactly those taken since the
// page's epoch. So it is left with the newest snapshot. When that one goes, it passes the page to the
// next older one, or frees it if that is older than the page. The last commit is always among the
// snapshots, which keeps what the file's headers reach from being overwritten.

#include "storage/pager/place_set.hpp"
#include "storage/pager/snapshot.hpp"

namespace sortie::engine {

/// For the one writer.
class FreeSpace {
public:
    /// `committed` is the only snapshot there is, and the file has `file_pages` pages.
    FreeSpace(const std::shared_ptr<const Snapshot>& committed, Place file_pages, Context& context);

    /// The lowest free place.
    Place allocate();
    /// The writer no longer reaches this page, and holds no pin on it.
    void retire(PageRef page);
    /// Whether no snapshot sees the page, so that it may be changed where it is.
    bool is_private(PageRef page) const { return page.epoch > holders_.back().epoch; }

    /// Keeps every page that the writer now reaches for as long as the snapshot lives.
    void hold_for(const std::shared_ptr<const Snapshot>& snapshot);
    /// Frees what snapshots that have gone were holding.
    void collect();

    /// Visits the places allocated since the last commit, as runs of neighbours.
    void for_each_new_run(const std::function<void(Place first, Place count)>& visit) const;
    void commit() noexcept;
    /// No snapshot newer than `committed` may be in use.
    void roll_back(Epoch committed) noexcept;

    /// From now on it notes what is allocated, so that this can be undone. Returns the mark.
    std::size_t mark();
    void forget_marks() noexcept;
    /// Frees what was allocated since the mark. `epoch` is that of a snapshot taken with it, and no newer one
    /// may be in use.
    void roll_back_to(std::size_t mark, Epoch epoch) noexcept;

    /// One past the last used place.
    Place end() const { return used_.end(); }
    Place used_pages() const { return used_pages_; }
    /// Whether the used places are exactly `reached` and those held for snapshots. Adds the latter.
    bool agrees_with(PlaceSet& reached) const;

private:
    struct Extent {
        Place first;
        Place count;
        Epoch epoch;
    };
    struct Holder {
        std::weak_ptr<const Snapshot> snapshot;
        Epoch epoch;
        Array<Extent> retired;
    };

    void free(Place place) noexcept;
    template <class Visit>
    void take_new_places(Visit visit) noexcept;

    BufferPool& pool_;
    Context& context_;
    PlaceSet used_;
    Place used_pages_ = kFirstPlace;
    /// No place below this is free.
    Place lowest_free_ = kFirstPlace;
    PlaceSet new_;
    Place new_begin_ = kMaxPages;
    Place new_end_ = 0;
    /// Empty unless there is a mark.
    Array<Extent> allocated_;
    std::vector<Holder> holders_;  // oldest first
};

/// The places that a snapshot reaches, with the headers. Throws XX001 if it reaches one twice.
PlaceSet reached_places(const Snapshot& snapshot, Place file_pages, Context& context);

}  // namespace sortie::engine
