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

/// Asks for the field of a row that comes some way after the one at `i`.
struct Lookahead {
    void operator()(std::span<const RowPointer> rows, std::size_t i) const {
        if (i + kRowsAhead < rows.size()) prefetch(rows[i + kRowsAhead] + field.offset);
    }

    Field field;
};

/// And for a stretch of its text, whose place is known only once the row's fixed part has arrived.
struct TextLookahead {
    [[gnu::always_inline]] void operator()(std::span<const RowPointer> rows, std::size_t i) const {
        if (i + kRowsAhead < rows.size()) {
            prefetch(rows[i + kRowsAhead] + field.index / 8);
            prefetch(rows[i + kRowsAhead] + field.offset);
        }
        if (i + kRowsAhead / 2 >= rows.size()) return;
        const std::string_view text = field.bytes(rows[i + kRowsAhead / 2]);
        prefetch(text.data() + std::min(begin, text.size()));
        prefetch(text.data() + std::min(end, text.size()));
    }

    Field field;
    std::size_t begin;
    std::size_t end;
};

template <class WordOf>
WordRange read_slice(std::span<const RowPointer> rows, Word* words, auto ahead, WordOf word_of) {
    WordRange range;
    for (std::size_t i = 0; i < rows.size(); ++i) {
        ahead(rows, i);
        const Word word = word_of(rows[i], range.has_more);
        range.has_null |= ahead.field.is_null(rows[i]);
        range.low = std::min(range.low, word);
        range.high = std::max(range.high, word);
        words[i] = word;
    }
    return range;
}

template <class WordOf>
WordRange read_all(const TiedRows& tied, const auto& ahead, const Crew& crew, WordOf word_of) {
    WordRange all;
    std::mutex mutex;
    crew.for_slices(tied.count, [&](std::size_t begin, std::size_t end) {
        const WordRange range =
            read_slice({tied.rows + begin, end - begin}, tied.words + begin, ahead, word_of);
        std::unique_lock lock(mutex, std::defer_lock);
        if (crew.threads > 1) lock.lock();
        all.include(range);
    });
    return all;
}

/// Where a text stops agreeing with `model`, between `offset`, before which it is known to, and `most`.
[[gnu::always_inline]] inline std::size_t agreement(std::string_view text, std::string_view model,
                                                    std::size_t offset, std::size_t most) {
    const std::size_t end = std::clamp(text.size(), offset, most);
    // Each NULL stands for the model itself, however long that is.
    if (end == offset || text.data() == model.data()) return end;
    return offset + matching_bytes(text.data() + offset, model.data() + offset, end - offset);
}

/// The words start where the texts stop agreeing. Finding that place would take a pass of its own over
/// scattered rows, so it is guessed from a few, and the pass that reads the words checks it.
WordRange read_text_words(const TiedRows& tied, const Field& field, RowPointer present, KeyCursor& at,
                          const Crew& crew) {
    constexpr std::size_t kRowsTried = 32;
    const auto text_of = [=](RowPointer row) { return field.bytes(field.is_null(row) ? present : row); };
    const std::string_view model = text_of(present);
    const std::size_t known = at.text_offset;
    const std::size_t step = tied.count / kRowsTried + 1;
    std::size_t guess = std::max(model.size(), known);
    for (std::size_t i = 0; i < tied.count && guess > known; i += step)
        guess = agreement(text_of(tied.rows[i]), model, known, guess);

    for (bool is_sure = step == 1 || guess == known;; is_sure = true) {
        std::atomic<std::size_t> shared = guess;
        const WordRange range = read_all(
            tied, TextLookahead{field, is_sure ? guess : known, guess + kTextBytesPerWord}, crew,
            [=, &shared](RowPointer row, bool& has_more) {
                const std::string_view text = text_of(row);
                const std::size_t own = is_sure ? guess : agreement(text, model, known, guess);
                if (own < guess) [[unlikely]] {
                    for (std::size_t seen = shared; own < seen && !shared.compare_exchange_weak(seen, own);) {
                    }
                }
                has_more |= text.size() > guess + kTextBytesPerWord;
                return text_word(text, guess);
            });
        if (std::exchange(guess, shared) != shared) continue;
        at.text_offset = guess + kTextBytesPerWord;
        at.past_null_flag = true;
        return range;
    }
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
            range = read_text_words(tied, field, *present, at, crew);
        } else {
            if constexpr (std::is_same_v<T, Numeric>) {
                // Numerics of one scale, as a column's are, compare as their coefficients do.
                range = read_all(tied, Lookahead{field}, crew,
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
            range =
                read_all(tied, Lookahead{field}, crew, [=](RowPointer row, [[maybe_unused]] bool& has_more) {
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
    return read_all(tied, Lookahead{field}, crew,
                    [&](RowPointer row, bool&) { return Word{field.is_null(row)}; });
}

}  // namespace sortie::engine
