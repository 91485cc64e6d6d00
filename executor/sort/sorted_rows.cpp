#include "executor/sort/sorted_rows.hpp"

#include <ranges>

#include "executor/sort/gallop.hpp"
#include "memory/prefetch.hpp"
#include "types/short_copy.hpp"

namespace sortie::engine {
namespace {

/// A row that does not fit stays where it is.
std::span<const RowPointer> copy_first(const SortedRows& sorted, std::size_t count, const RowLayout& layout,
                                       SortedRows::Copies& copies) {
    constexpr std::size_t kRowsFetchedAhead = 24;
    const std::span<const RowPointer> rows = sorted.rows;
    const std::size_t fetched_bytes = sorted.scattered_bytes + sorted.scattered_bytes / 8;
    std::byte* next = copies.bytes.data();
    for (std::size_t i = 0; i < count; ++i) {
        if (i + kRowsFetchedAhead < rows.size()) prefetch(rows[i + kRowsFetchedAhead], fetched_bytes);
        const std::size_t size = layout.size_of(rows[i]);
        copies.rows[i] = rows[i];
        if (size > static_cast<std::size_t>(copies.bytes.end() - next)) continue;
        copy_short(next, rows[i], size);
        copies.rows[i] = std::exchange(next, next + size);
    }
    return copies.rows.span().first(count);
}

}  // namespace

SortedRows SortedRows::part(std::size_t begin, std::size_t end) const {
    if (!rows.empty()) return {rows.first(end).subspan(begin), {}, scattered_bytes};
    const auto word_at = [&](std::size_t position) {
        return std::min(position - std::min(position, keys.direction.nulls_first ? keys.nulls : 0),
                        keys.words.size());
    };
    const std::span<const Word> words = keys.words.first(word_at(end)).subspan(word_at(begin));
    return {{}, {words, end - begin - words.size(), keys.direction}};
}

std::size_t SortedRows::next_group(std::size_t position, const RowOrder& groups) const {
    if (position == 0 || position >= size() || groups.keys().empty()) return std::min(position, size());
    if (!rows.empty())
        return gallop({position, size()}, position,
                      [&](std::size_t at) { return groups.compare_rows(rows[at], rows[position - 1]) == 0; });

    // The words of -0 and 0 differ, but their values do not. Nothing stands for NULL.
    const auto word_at = [&](std::size_t at) {
        const std::span<const Word> word = part(at, at + 1).keys.words;
        return word.empty() ? std::nullopt : std::optional(word[0] == ~kSignBit ? kSignBit : word[0]);
    };
    return gallop({position, size()}, position,
                  [&](std::size_t at) { return word_at(at) == word_at(position - 1); });
}

bool SortedRows::take(const RowPacker& packer, Batch& batch, Copies* copies) {
    if (size() == 0) return false;
    if (rows.empty()) {
        batch.set_filled(keys.next(batch.fill(0)));
        return true;
    }
    std::span<const RowPointer> taken =
        rows.first(std::min(rows.size(), rows_per_batch(batch.column_count())));
    if (copies != nullptr) {
        taken = copy_first(*this, taken.size(), packer.layout(), *copies);
    } else if (scattered_bytes > 0) {
        for (const RowPointer row : taken) prefetch(row, scattered_bytes);
    }
    packer.present(taken, batch);
    rows = rows.subspan(taken.size());
    return true;
}

}  // namespace sortie::engine
