#include "executor/sort/sorted_rows.hpp"

#include <ranges>

#include "executor/sort/gallop.hpp"
#include "memory/prefetch.hpp"

namespace sortie::engine {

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

bool SortedRows::take(const RowPacker& packer, Batch& batch) {
    if (size() == 0) return false;
    if (rows.empty()) {
        batch.set_filled(keys.next(batch.fill(0)));
        return true;
    }
    const std::span<const RowPointer> taken =
        rows.first(std::min(rows.size(), rows_per_batch(batch.column_count())));
    if (scattered_bytes > 0) {
        for (const RowPointer row : taken) prefetch(row, scattered_bytes);
    }
    packer.present(taken, batch);
    rows = rows.subspan(taken.size());
    return true;
}

}  // namespace sortie::engine
