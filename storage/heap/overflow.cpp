#include "storage/heap/overflow.hpp"

#include "storage/pager/segment_writer.hpp"
#include "types/numeric_check.hpp"

namespace sortie::engine {
namespace {

constexpr std::size_t kLinkOffset = sizeof(PageStamp);
constexpr std::size_t kPartOffset = kLinkOffset + sizeof(PageNumber);
constexpr std::size_t kPartBytes = kPageBytes - kPartOffset;

template <class Fill>
RowStub write_chain(SegmentWriter& overflow, std::size_t bytes, Fill fill) {
    RowStub stub{kNoPage, static_cast<std::uint32_t>(bytes)};
    Pin previous;
    for (std::size_t at = 0; at < bytes; at += kPartBytes) {
        SegmentWriter::NewPage page = overflow.allocate();
        fill(at, std::span(page.pin.data() + kPartOffset, std::min(kPartBytes, bytes - at)));
        if (previous) {
            store(previous.data() + kLinkOffset, page.number);
        } else {
            stub.first_page = page.number;
        }
        previous = std::move(page.pin);
    }
    return stub;
}

void require_well_formed(bool holds) {
    if (!holds) fail_damaged("a long row is malformed");
}

}  // namespace

std::size_t pages_of_long_row(RowStub stub) { return (stub.bytes + kPartBytes - 1) / kPartBytes; }

LongRowReader::LongRowReader(SegmentReader& overflow, RowStub stub) : overflow_(overflow) {
    if (stub.bytes > kMaxRowBytes || pages_of_long_row(stub) > overflow.segment().pages)
        fail_damaged("a long row has an impossible size");
    page_ = overflow.fetch(stub.first_page);
}

void LongRowReader::read(std::size_t offset, std::span<std::byte> into) {
    while (!into.empty()) {
        for (; offset >= page_offset_ + kPartBytes; page_offset_ += kPartBytes)
            page_ = overflow_.fetch(load<PageNumber>(page_.data() + kLinkOffset));
        const std::size_t count = std::min(into.size(), page_offset_ + kPartBytes - offset);
        std::memcpy(into.data(), page_.data() + kPartOffset + (offset - page_offset_), count);
        into = into.subspan(count);
        offset += count;
    }
}

RowStub write_long_row(SegmentWriter& overflow, ConstBytes row) {
    return write_chain(overflow, row.size(), [&](std::size_t offset, std::span<std::byte> part) {
        std::memcpy(part.data(), row.data() + offset, part.size());
    });
}

RowStub copy_long_row(SegmentReader& from, RowStub stub, SegmentWriter& to) {
    LongRowReader row(from, stub);
    return write_chain(to, stub.bytes,
                       [&](std::size_t offset, std::span<std::byte> part) { row.read(offset, part); });
}

void release_long_row(SegmentWriter& overflow, RowStub stub) {
    PageNumber page = stub.first_page;
    for (std::size_t left = pages_of_long_row(stub); left > 0; --left) {
        const auto next = load<PageNumber>(overflow.reader().fetch(page).data() + kLinkOffset);
        overflow.release(std::exchange(page, next));
    }
}

std::size_t wanted_size(SegmentReader& overflow, RowStub stub, const RowLayout& layout,
                        const WantedFields& wanted) {
    LongRowReader row(overflow, stub);
    std::size_t size = layout.fixed_bytes();
    std::size_t start = size;
    require_well_formed(size <= stub.bytes);
    for (const Field& field : layout.fields()) {
        if (field.type.form() != Form::kBytes) continue;
        std::uint32_t end = 0;
        row.read(field.offset, std::as_writable_bytes(std::span(&end, 1)));
        require_well_formed(start <= end);
        if (wanted.contains(field)) size += end - start;
        start = end;
    }
    require_well_formed(start == stub.bytes);
    return size;
}

void read_long_row(SegmentReader& overflow, RowStub stub, const RowLayout& layout, const WantedFields& wanted,
                   std::size_t size, Array<std::byte>& into) {
    if (into.empty() && size > into.capacity()) into.release();  // or both blocks would be held at once
    into.resize(into.size() + size);
    std::byte* const out = into.end() - size;
    LongRowReader row(overflow, stub);
    std::size_t filled = layout.fixed_bytes();
    row.read(0, {out, filled});
    for (std::size_t start = filled; const Field& field : layout.fields()) {
        if (field.type.form() != Form::kBytes) continue;
        const std::size_t end = load<std::uint32_t>(out + field.offset);
        const std::size_t length = wanted.contains(field) ? end - start : 0;
        row.read(std::exchange(start, end), {out + filled, length});
        store(out + field.offset, static_cast<std::uint32_t>(filled += length));
    }
    require_well_formed(has_well_formed_numerics(layout, out));
}

}  // namespace sortie::engine
