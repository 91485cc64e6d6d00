// A table's groups, in the order of their row ids: an array of records across the pages of one segment.
#pragma once

#include "storage/columns/group_format.hpp"
#include "storage/pager/segment_writer.hpp"

namespace sortie::engine {

/// Keeps one page pinned.
class GroupList {
public:
    explicit GroupList(SegmentReader pages) : pages_(std::move(pages)) {}

    std::size_t size() const { return pages_.segment().anchor; }
    GroupRecord operator[](std::size_t position);
    /// The position of the first group that ends at or after `id`.
    std::size_t find(RowId id);
    /// That of the group which has the id. Throws XX001 if there is none.
    std::size_t require(RowId id);

private:
    const std::byte* bytes_of(std::size_t position);

    SegmentReader pages_;
    PageNumber page_number_ = kNoPage;
    Pin page_;
};

/// Also keeps the segment's counts of rows and bytes.
class GroupListWriter {
public:
    GroupListWriter(WriteTransaction& transaction, SegmentId list) : pages_(transaction, list) {}

    /// Good until the next change.
    GroupList list() const { return GroupList(pages_.reader()); }

    void insert(const GroupRecord& group);
    void replace(std::size_t position, const GroupRecord& group);
    void erase(std::size_t position);

private:
    void put(std::size_t position, const GroupRecord& group);
    /// `sign` is 1 or -1.
    void count(const GroupRecord& group, int sign);

    SegmentWriter pages_;
};

}  // namespace sortie::engine
