#include "storage/columns/encoded_group.hpp"

#include "storage/columns/piece.hpp"

namespace sortie::engine {

EncodedGroup::EncodedGroup(std::size_t vectors, std::size_t columns, Context& memory)
    : memory_(memory), summaries_(memory) {
    while (vectors_.size() < vectors)
        vectors_.push_back({Array<std::byte>(memory), Array<std::uint32_t>(memory)});
    while (symbols_.size() < columns) symbols_.emplace_back(memory);
    summaries_.assign(columns, empty_summary());
}

SymbolCompressor& EncodedGroup::add_symbols(std::size_t column) {
    symbols_[column].resize(1);
    return symbols_[column][0];
}

void EncodedGroup::set_vector(std::size_t vector,
                              const std::function<ColumnSummary(std::size_t, Array<std::byte>&)>& append) {
    Array<std::byte> pieces(memory_);
    EncodedVector& encoded = vectors_[vector];
    encoded.starts.reserve(summaries_.size() + 1);
    encoded.starts.push_back(0);
    for (std::size_t column = 0; column < summaries_.size(); ++column) {
        const ColumnSummary part = append(column, pieces);
        encoded.starts.push_back(static_cast<std::uint32_t>(pieces.size()));
        const std::lock_guard lock(mutex_);
        ColumnSummary& whole = summaries_[column];
        whole.least = std::min(whole.least, part.least);
        whole.greatest = std::max(whole.greatest, part.greatest);
        whole.nulls += part.nulls;
        whole.encodings |= part.encodings;
    }
    encoded.pieces.append(pieces.span());  // with no room to spare
}

Array<std::byte> EncodedGroup::make_head(std::span<const VectorEntry> entries) {
    const GroupHead places{vectors_.size(), summaries_.size()};
    Array<std::byte> head(memory_, places.bytes());
    auto offset = static_cast<std::uint32_t>(head.size());
    for (std::size_t vector = 0; vector < places.vectors; ++vector) {
        VectorEntry entry = entries[vector];
        entry.ids_offset = offset;
        store(&head[GroupHead::entry_offset(vector)], entry);
        offset += static_cast<std::uint32_t>(entry.id_runs * sizeof(std::uint64_t));
    }
    for (std::size_t column = 0; column < places.columns; ++column) {
        ColumnSummary& summary = summaries_[column];
        summary.offset = offset;
        if (uses_symbols(column)) offset += static_cast<std::uint32_t>(sizeof(SymbolTable));
        for (std::size_t vector = 0; vector < places.vectors; ++vector) {
            store(&head[places.link_offset(column, vector)], offset);
            offset += static_cast<std::uint32_t>(vectors_[vector].piece(column).size());
        }
        summary.bytes = offset - summary.offset;
        store(&head[places.summary_offset(column)], summary);
    }
    return head;
}

void EncodedGroup::write(std::span<const VectorEntry> entries, std::span<const std::uint64_t> id_runs,
                         SegmentWriter& pages, GroupRecord& record) {
    record.first_page = pages.segment().pages;
    record.bytes = 0;
    Pin page;
    const auto put = [&](ConstBytes bytes) {
        while (!bytes.empty()) {
            const std::size_t offset = record.bytes % kPageBodyBytes;
            if (offset == 0) page = pages.allocate().pin;
            const std::size_t count = std::min(bytes.size(), kPageBodyBytes - offset);
            std::copy_n(bytes.data(), count, page.body() + offset);
            bytes = bytes.subspan(count);
            record.bytes += static_cast<std::uint32_t>(count);
        }
    };
    put(make_head(entries).span());
    put(std::as_bytes(id_runs));
    for (std::size_t column = 0; column < summaries_.size(); ++column) {
        if (uses_symbols(column)) put(std::as_bytes(std::span(&symbols(column)->table(), 1)));
        for (const EncodedVector& vector : vectors_) put(vector.piece(column));
    }
}

}  // namespace sortie::engine
