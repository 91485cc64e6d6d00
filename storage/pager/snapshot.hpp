#pragma once

#include <memory>

#include "memory/array.hpp"
#include "storage/pager/segment.hpp"

namespace sortie::engine {

class NameList;
struct FileHeader;

/// The database at one moment. While a shared_ptr to it lives, no page that it reaches changes or
/// is reused. Pins taken through it must go before it does.
class Snapshot {
public:
    Snapshot(BufferPool& pages, Context& context) : pool(&pages), memory(context), segments(context) {}

    void copy_from(const Snapshot& other) {
        epoch = other.epoch;
        directory = other.directory;
        segments.clear();
        segments.append(other.segments.span());
        names = other.names;
    }

    /// Becomes the commit that the header leads to, but without `names`.
    void read_directory(const FileHeader& header);

    BufferPool* pool;
    Context& memory;
    Epoch epoch = 0;
    /// Where the list below is kept in the file.
    Segment directory{.kind = SegmentKind::kDirectory};
    /// By SegmentId.
    Array<Segment> segments;
    /// For Catalog.
    std::shared_ptr<const NameList> names;

    SegmentReader reader(SegmentId id) const { return {*pool, segments[id]}; }

    void for_each_page(const std::function<void(PageRef)>& visit, Epoch since = 0) const {
        engine::for_each_page(*pool, directory, visit, since);
        for (const Segment& segment : segments) engine::for_each_page(*pool, segment, visit, since);
    }
};

}  // namespace sortie::engine
