#pragma once

#include <memory>
#include <vector>

#include "storage/pager/segment.hpp"

namespace sortie::engine {

class Catalog;

/// The database at one moment. While a shared_ptr to it lives, no page that it reaches changes or
/// is reused. Pins taken through it must go before it does.
class Snapshot {
public:
    BufferPool* pool = nullptr;
    Epoch epoch = 0;
    /// Where the list below is kept in the file.
    Segment directory{.kind = SegmentKind::kDirectory};
    /// By SegmentId.
    std::vector<Segment> segments;
    std::shared_ptr<const Catalog> catalog;

    SegmentReader reader(SegmentId id) const { return {*pool, segments[id]}; }

    void for_each_page(const std::function<void(PageRef)>& visit) const {
        engine::for_each_page(*pool, directory, visit);
        for (const Segment& segment : segments) engine::for_each_page(*pool, segment, visit);
    }
};

}  // namespace sortie::engine
