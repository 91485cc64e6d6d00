#pragma once

#include "storage/pager/segment.hpp"

namespace sortie::engine {

/// Reads what SegmentWriter::write_blob() wrote, from its start, a piece at a time.
class BlobReader {
public:
    /// Throws XX001 if the segment lacks the pages for its size, so remaining() can be trusted.
    explicit BlobReader(SegmentReader pages);

    std::size_t remaining() const { return pages_.segment().bytes - position_; }
    /// No more than remains.
    void read(std::span<std::byte> into);

private:
    SegmentReader pages_;
    Pin page_;
    std::size_t position_ = 0;
};

}  // namespace sortie::engine
