#include "executor/sort/key_words.hpp"

#include <endian.h>
#include <bit>
#include <mutex>
#include "memory/prefetch.hpp"

namespace sortie::engine {
namespace {

constexpr std::size_t kTextBytesPerWord = 7;  // the eighth holds how many are left

// The length in the lowest byte puts "a" before "a\0", and is 8 if the text goes on.
[[gnu::always_inline]] inline Word text_word(std::string_view text, std::size_t offset) {
    const std::size_t left = text.size() - std::min(offset, text.size());
    const auto* bytes = reinterpret_cast<const std::byte*>(text.data());
    if (left > kTextBytesPerWord) return (be64toh(load<Word>(bytes + offset)) & ~Word{0xff}) | sizeof(Word);
    if (left == 0) return 0;
    // Reading backwards from the end stays inside the row, which has a NULL byte and an offset before it.
    const std::byte* end = bytes + text.size();
    const Word tail = left > 3 ? Word{be32toh(load<std::uint32_t>(end - 8))} << 32 : 0;
    return (tail | be32toh(load<std::uint32_t>(end - 4))) << (64 - 8 * left) | left;
}

template <class WordOf>
WordRange read_slice(std::span<const RowPointer> rows, Word* words, Field field, WordOf word_of) {
    WordRange range;
    for (std::size_t i = 0; i < rows.size(); ++i) {
        if (i + kRowsAhead < rows.size()) prefetch(rows[i + kRowsAhead] + field.offset);
        const Word word = word_of(rows[i], range.has_more);
        range.has_null |= field.is_null(rows[i]);
        range.low = std::min(range.low, word);
        range.high = std::max(range.high, word);
        words[i] = word;
    }
    return range;
}

template <class WordOf>
WordRange read_all(const TiedRows& tied, const Field& field, const Crew& crew, WordOf word_of) {
    WordRange all;
    std::mutex mutex;
    crew.for_slices(tied.count, [&](std::size_t begin, std::size_t end) {
        const WordRange range =
            read_slice({tied.rows + begin, end - begin}, tied.words + begin, field, word_of);
        std::unique_lock lock(mutex, std::defer_lock);
        if (crew.threads > 1) lock.lock();
        all.include(range);
    });
    return all;
}

/// Where the rows' texts stop agreeing with `model`; they are known to agree before `offset`.
std::size_t common_prefix(const TiedRows& tied, Field field, std::string_view model, std::size_t offset,
                          const Crew& crew) {
    std::atomic<std::size_t> shared = std::max(model.size(), offset);
    crew.for_slices(tied.count, [&](std::size_t begin, std::size_t end) {
        std::size_t length = shared;
        for (std::size_t i = begin; i < end && length > offset; ++i) {
            // Where the text lies is known only once the row's fixed part has arrived.
            if (i + kRowsAhead < end)
                prefetch(tied.rows[i + kRowsAhead], field.offset + sizeof(std::uint32_t));
            if (i + kRowsAhead / 2 < end)
                prefetch(
                    reinterpret_cast<const std::byte*>(field.bytes(tied.rows[i + kRowsAhead / 2]).data()) +
                        offset,
                    length - offset + sizeof(Word));
            if (field.is_null(tied.rows[i])) continue;
            const std::string_view text = field.bytes(tied.rows[i]);
            length = std::clamp(text.size(), offset, length);
            const char* own = text.data() + std::min(offset, text.size());
            length = offset + matching_bytes(own, model.data() + offset, length - offset);
        }
        for (std::size_t seen = shared; length < seen && !shared.compare_exchange_weak(seen, length);) {
        }
    });
    return shared;
}

/// Whole numbers that are held as floats all end in the same bits, which need no room in an entry.
void drop_shared_low_bits(const TiedRows& tied, WordRange& range, const Crew& crew) {
    constexpr Word kTooFewToDrop = 0xff;
    Word varying = 0;
    for (std::size_t i = 0; i < tied.count && (varying & kTooFewToDrop) == 0; ++i)
        varying |= tied.words[i] ^ range.low;
    if (varying == 0 || (varying & kTooFewToDrop) != 0) return;
    const int shared = std::countr_zero(varying);
    crew.for_slices(tied.count, [=](std::size_t begin, std::size_t end) {
        for (std::size_t i = begin; i < end; ++i) tied.words[i] >>= shared;
    });
    range.low >>= shared;
    range.high >>= shared;
}

}  // namespace

WordRange read_key_words(const TiedRows& tied, const Field& field, KeyCursor& at, const Crew& crew) {
    const KeyCursor next_key{at.key + 1};
    const auto* present =
        std::find_if(tied.rows, tied.rows + tied.count, [&](RowPointer row) { return !field.is_null(row); });
    if (present == tied.rows + tied.count || has_structure(field.type)) {
        at.needs_comparison = true;
        if (!has_structure(field.type)) at = next_key;
        return {0, 0};
    }
    // A NULL borrows another row's word, so that it does not widen the range.
    const auto or_present = [field, other = *present](RowPointer row) {
        return field.is_null(row) ? other : row;
    };
    return field.with_reader([&](auto read) {
        using T = decltype(read(nullptr));
        WordRange range;
        if constexpr (std::is_same_v<T, std::string_view>) {
            const std::size_t offset = common_prefix(tied, field, read(*present), at.text_offset, crew);
            range = read_all(tied, field, crew, [=](RowPointer row, bool& has_more) {
                const std::string_view text = read(or_present(row));
                has_more |= text.size() > offset + kTextBytesPerWord;
                return text_word(text, offset);
            });
            at.text_offset = offset + kTextBytesPerWord;
            at.past_null_flag = true;
        } else {
            if constexpr (std::is_same_v<T, Numeric>) {
                // Numerics of one scale, as a column's are, compare as their coefficients do.
                range = read_all(tied, field, crew,
                                 [=, scale = read(*present).scale](RowPointer row, bool& misfits) {
                                     const Numeric value = read(or_present(row));
                                     misfits |= value.scale != scale || !value.is_narrow();
                                     return order_prefix(static_cast<std::int64_t>(value.coefficient));
                                 });
                if (!range.has_more) {
                    at = next_key;
                    return range;
                }
            }
            range = read_all(tied, field, crew, [=](RowPointer row, [[maybe_unused]] bool& has_more) {
                const Word word = order_prefix(read(or_present(row)));
                if constexpr (!std::is_arithmetic_v<T>) has_more |= (word & 1) != 0;
                return word;
            });
            if constexpr (std::is_same_v<T, double>) drop_shared_low_bits(tied, range, crew);
            at.needs_comparison = true;
        }
        if (!range.has_more) at = next_key;
        return range;
    });
}

WordRange read_null_flags(const TiedRows& tied, const Field& field, const Crew& crew) {
    return read_all(tied, field, crew, [&](RowPointer row, bool&) { return Word{field.is_null(row)}; });
}

}  // namespace sortie::engine
