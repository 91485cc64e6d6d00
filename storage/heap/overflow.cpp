#include "storage/heap/overflow.hpp"

#include "storage/pager/segment_writer.hpp"
#include "types/numeric_check.hpp"

namespace sortie::engine {
namespace {

constexpr std::size_t kLinkOffset = sizeof(PageStamp);
constexpr std::size_t kPartOffset = kLinkOffset + sizeof(PageNumber);
constexpr std::size_t kPartBytes = kPageBytes - kPartOffset;

}  // namespace

std::size_t pages_of_long_row(RowStub stub) { return (stub.bytes + kPartBytes - 1) / kPartBytes; }

RowStub write_long_row(SegmentWriter& overflow, ConstBytes row) {
    RowStub stub{kNoPage, static_cast<std::uint32_t>(row.size())};
    Pin previous;
    for (std::size_t at = 0; at < row.size(); at += kPartBytes) {
        SegmentWriter::NewPage page = overflow.allocate();
        std::memcpy(page.pin.data() + kPartOffset, row.data() + at, std::min(kPartBytes, row.size() - at));
        if (previous) {
            store(previous.data() + kLinkOffset, page.number);
        } else {
            stub.first_page = page.number;
        }
        previous = std::move(page.pin);
    }
    return stub;
}

void release_long_row(SegmentWriter& overflow, RowStub stub) {
    PageNumber page = stub.first_page;
    for (std::size_t left = pages_of_long_row(stub); left > 0; --left) {
        const auto next = load<PageNumber>(overflow.reader().fetch(page).data() + kLinkOffset);
        overflow.release(std::exchange(page, next));
    }
}

void read_start_of_long_row(SegmentReader& overflow, RowStub stub, std::span<std::byte> into) {
    PageNumber page = stub.first_page;
    for (std::size_t at = 0; at < into.size(); at += kPartBytes) {
        const Pin pin = overflow.fetch(page);
        std::memcpy(into.data() + at, pin.data() + kPartOffset, std::min(kPartBytes, into.size() - at));
        page = load<PageNumber>(pin.data() + kLinkOffset);
    }
}

void read_long_row(SegmentReader& overflow, RowStub stub, const RowLayout& layout, Array<std::byte>& into) {
    if (stub.bytes > kMaxRowBytes || pages_of_long_row(stub) > overflow.segment().pages) {
        fail_damaged("a long row has an impossible size");
    }
    if (into.empty() && stub.bytes > into.capacity()) into.release();  // or both blocks would be held at once
    into.resize(into.size() + stub.bytes);
    const std::span<std::byte> row = into.span().last(stub.bytes);
    read_start_of_long_row(overflow, stub, row);
    if (!layout.is_well_formed(row) || !has_well_formed_numerics(layout, row.data()))
        fail_damaged("a long row is malformed");
}

}  // namespace sortie::engine
