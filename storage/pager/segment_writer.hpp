#pragma once

#include "storage/pager/write_transaction.hpp"

namespace sortie::engine {

/// Changes one segment, copying each page that a snapshot can see before its first change.
/// A page must not be pinned when it is modified for the first time, or released.
class SegmentWriter {
public:
    struct NewPage {
        PageNumber number;
        /// Zeroed, and dirty.
        Pin pin;
    };

    SegmentWriter(WriteTransaction& transaction, SegmentId id)
        : transaction_(transaction), pool_(*transaction.current().pool), id_(id) {}

    SegmentId id() const { return id_; }
    /// Good until a segment is created.
    Segment& segment() const { return transaction_.change_segment(id_); }
    /// Good until the next change.
    SegmentReader reader() const { return {pool_, segment()}; }

    /// The page, to be changed for as long as it stays pinned.
    Pin modify(PageNumber page);
    /// Reuses a released number if there is one, and the segment is not sparse.
    NewPage allocate();
    /// Makes a sparse segment pass over the numbers below `page`.
    void skip_to(PageNumber page);
    void release(PageNumber page);
    void set_note(PageNumber page, std::uint32_t note);
    /// Lowers the count of rows, which must not wrap round in a damaged file.
    void count_off(std::uint64_t rows);
    /// Releases every page, and zeroes the counts.
    void clear();

    /// Makes the segment hold just these bytes. Pages that already hold theirs are left alone.
    void write_blob(ConstBytes bytes);
    /// Moves every page whose place is `boundary` or later to the lowest free place.
    void move_below(Place boundary, const Interrupt& interrupt);

private:
    /// A PageRef that may be changed, and the map page that holds it.
    struct Slot {
        Pin map;
        PageRef* ref;
    };

    Slot slot_of(PageNumber page);
    Pin own(PageRef& ref);
    void extend_to(PageNumber pages);
    void cut_out(PageRef& top, unsigned depth, PageNumber page);
    bool reaches(PageRef top, unsigned depth, Place boundary) const;
    void move_subtree(PageRef& top, unsigned depth, Place boundary, const Interrupt& interrupt);

    WriteTransaction& transaction_;
    BufferPool& pool_;
    SegmentId id_;
};

}  // namespace sortie::engine
