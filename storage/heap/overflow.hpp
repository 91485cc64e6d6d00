#pragma once

// A row too long for a heap page lies in a chain of pages: | stamp | next page | part of the row |

#include "storage/heap/heap_page.hpp"
#include "storage/heap/wanted_fields.hpp"

namespace sortie::engine {

class SegmentWriter;

/// Reads parts of one long row, going only forwards.
class LongRowReader {
public:
    LongRowReader(SegmentReader& overflow, RowStub stub);

    void read(std::size_t offset, std::span<std::byte> into);

private:
    SegmentReader& overflow_;
    Pin page_;
    /// Of the row's part on that page.
    std::size_t page_offset_ = 0;
};

RowStub write_long_row(SegmentWriter& overflow, ConstBytes row);
/// A page at a time.
RowStub copy_long_row(SegmentReader& from, RowStub stub, SegmentWriter& to);
void release_long_row(SegmentWriter& overflow, RowStub stub);

/// The size of the row without the values that are not wanted. Checks its offsets.
std::size_t wanted_size(SegmentReader& overflow, RowStub stub, const RowLayout& layout,
                        const WantedFields& wanted);
/// Appends that row, whose wanted_size() is `size`.
void read_long_row(SegmentReader& overflow, RowStub stub, const RowLayout& layout, const WantedFields& wanted,
                   std::size_t size, Array<std::byte>& into);

std::size_t pages_of_long_row(RowStub stub);

}  // namespace sortie::engine
