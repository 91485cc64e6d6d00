#pragma once

// A row too long for a heap page lies in a chain of pages: | stamp | next page | part of the row |

#include "storage/heap/heap_page.hpp"

namespace sortie::engine {

class SegmentWriter;

RowStub write_long_row(SegmentWriter& overflow, ConstBytes row);
void release_long_row(SegmentWriter& overflow, RowStub stub);

/// Copies the start of the row, which may be all of it.
void read_start_of_long_row(SegmentReader& overflow, RowStub stub, std::span<std::byte> into);
/// Appends the whole row to `into`, and checks it.
void read_long_row(SegmentReader& overflow, RowStub stub, const RowLayout& layout, Array<std::byte>& into);

std::size_t pages_of_long_row(RowStub stub);

}  // namespace sortie::engine
