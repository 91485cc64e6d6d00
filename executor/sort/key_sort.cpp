#include "executor/sort/key_sort.hpp"
#include "memory/prefetch.hpp"

#include <endian.h>
#include <bit>
#include <boost/container/small_vector.hpp>
#include <mutex>
#include <numeric>

namespace sortie::engine {
namespace {

constexpr std::size_t kFewRows = 6;           // cheaper to compare than to narrow
constexpr std::size_t kTextBytesPerWord = 7;  // the eighth holds how many are left
constexpr std::size_t kRowsAhead = 48;        // how far prefetching must lead to hide a miss
constexpr std::size_t kComparesPerCheck = 1 << 16;

/// A place in the sequence of a row's key words.
struct KeyCursor {
    std::size_t key = 0;
    std::size_t text_offset = 0;
    bool past_null_flag = false;
    /// Words cannot tell the rest apart: arrays, and numerics or intervals too long for one.
    bool needs_comparison = false;
};

/// What one pass over the rows found out about a word.
struct WordRange {
    Word low = ~Word{0};
    Word high = 0;
    bool has_null = false;
    /// Some row's key is not used up by this word.
    bool has_more = false;

    void include(const WordRange& other) {
        *this = {std::min(low, other.low), std::max(high, other.high), has_null || other.has_null,
                 has_more || other.has_more};
    }
};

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

/// Some rows that agree on every key word before `at`, with their parts of the scratch space.
struct TiedRows {
    RowPointer* rows;
    Word* entries;
    Word* words;
    std::size_t count;
    KeyCursor at;

    TiedRows part(std::size_t begin, std::size_t end, KeyCursor from) const {
        return {rows + begin, entries + begin, words + begin, end - begin, from};
    }
};

class KeySort {
public:
    KeySort(const RowOrder& order, const Crew& crew) : order_(order), crew_(crew) {}

    void sort(TiedRows tied) const {
        // The largest group of ties is handled by this loop, which bounds the depth of recursion.
        while (tied.count > 1 && tied.at.key < order_.keys().size()) {
            if (tied.count <= kFewRows) return insert_each_row(tied);
            if (tied.at.needs_comparison) return sort_by_comparing(tied);
            tied = KeySort(order_, crew_.for_rows(tied.count)).sort_level(tied);
        }
    }

private:
    /// Sorts by as many key bits as fit in an entry. Returns the one group of ties left to sort.
    TiedRows sort_level(TiedRows tied) const {
        const int number_bits = static_cast<int>(std::bit_width(tied.count - 1));
        const int key_bits = pack_entries(tied, number_bits);
        if (key_bits == 0) return tied;
        const bool is_last_level = tied.at.key == order_.keys().size();
        if (std::is_sorted(tied.entries, tied.entries + tied.count)) {
            std::swap(tied.entries, tied.words);
        } else if (is_last_level && key_bits <= kDealBits && tied.count >> kDealBits > 0) {
            // With so few different keys, the rows can go straight to their places.
            deal_by_high_bits({tied.entries, tied.count}, key_bits, tied.rows, tied.words, crew_);
            copy_to_rows(tied, tied.words);
        } else {
            sort_words({tied.entries, tied.count}, {tied.words, tied.count}, crew_);
            reorder_rows(tied, number_bits);
        }
        return is_last_level ? tied : sort_ties(tied, number_bits);
    }

    /// Fills the entries and advances the cursor past the whole words in them. Returns the bits used.
    int pack_entries(TiedRows& tied, int number_bits) const {
        int free_bits = 64 - number_bits;
        bool is_first = true;
        while (free_bits > 0 && tied.at.key < order_.keys().size() && !tied.at.needs_comparison) {
            const RowOrder::Key& key = order_.keys()[tied.at.key];
            KeyCursor next = tied.at;
            WordRange range = read_words(tied, key, next);
            bool descending = key.direction.descending;
            if (range.has_null && !tied.at.past_null_flag) {
                next = tied.at;
                next.past_null_flag = true;
                range = scan(tied, key.field,
                             [&](RowPointer row, bool&) { return Word{key.field.is_null(row)}; });
                descending = key.direction.nulls_first;
            }
            const int width = static_cast<int>(std::bit_width(range.high - range.low));
            const int taken = std::min(width, free_bits);
            free_bits -= taken;
            if (taken > 0) {
                append_bits(tied, range, descending, width - taken, number_bits + free_bits, is_first);
                is_first = false;
            }
            if (taken == width) tied.at = next;
        }
        return 64 - number_bits - free_bits;
    }

    void append_bits(const TiedRows& tied, WordRange range, bool descending, int dropped, int position,
                     bool is_first) const {
        // ~word - ~high is high - word, so one loop serves both directions.
        const Word flip = descending ? ~Word{0} : 0;
        const Word origin = descending ? ~range.high : range.low;
        crew_.for_slices(tied.count, [=](std::size_t begin, std::size_t end) {
            for (std::size_t i = begin; i < end; ++i) {
                const Word bits = ((tied.words[i] ^ flip) - origin) >> dropped << position;
                tied.entries[i] = bits | (is_first ? i : tied.entries[i]);
            }
        });
    }

    /// Fills `words` with each row's word at the cursor, and moves the cursor past it.
    WordRange read_words(const TiedRows& tied, const RowOrder::Key& key, KeyCursor& at) const {
        const Field& field = key.field;
        const KeyCursor next_key{at.key + 1};
        const auto* present = std::find_if(tied.rows, tied.rows + tied.count,
                                           [&](RowPointer row) { return !field.is_null(row); });
        if (present == tied.rows + tied.count || field.type.is_array) {
            at.needs_comparison = true;
            if (!field.type.is_array) at = next_key;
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
                const std::size_t offset = common_prefix(tied, field, read(*present), at.text_offset);
                range = scan(tied, field, [=](RowPointer row, bool& has_more) {
                    const std::string_view text = read(or_present(row));
                    has_more |= text.size() > offset + kTextBytesPerWord;
                    return text_word(text, offset);
                });
                at.text_offset = offset + kTextBytesPerWord;
                at.past_null_flag = true;
            } else {
                range = scan(tied, field, [=](RowPointer row, [[maybe_unused]] bool& has_more) {
                    const Word word = order_prefix(read(or_present(row)));
                    if constexpr (!std::is_arithmetic_v<T>) has_more |= (word & 1) != 0;
                    return word;
                });
                at.needs_comparison = true;
            }
            if (!range.has_more) at = next_key;
            return range;
        });
    }

    template <class WordOf>
    WordRange scan(const TiedRows& tied, const Field& field, WordOf word_of) const {
        WordRange all;
        std::mutex mutex;
        crew_.for_slices(tied.count, [&](std::size_t begin, std::size_t end) {
            const WordRange range =
                scan_slice({tied.rows + begin, end - begin}, tied.words + begin, field, word_of);
            std::unique_lock lock(mutex, std::defer_lock);
            if (crew_.threads > 1) lock.lock();
            all.include(range);
        });
        return all;
    }

    template <class WordOf>
    static WordRange scan_slice(std::span<const RowPointer> rows, Word* words, Field field, WordOf word_of) {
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

    /// Where the rows' texts stop agreeing with `model`; they are known to agree before `offset`.
    std::size_t common_prefix(const TiedRows& tied, Field field, std::string_view model,
                              std::size_t offset) const {
        std::atomic<std::size_t> shared = std::max(model.size(), offset);
        crew_.for_slices(tied.count, [&](std::size_t begin, std::size_t end) {
            std::size_t length = shared;
            for (std::size_t i = begin; i < end && length > offset; ++i) {
                // Where the text lies is known only once the row's fixed part has arrived.
                if (i + kRowsAhead < end)
                    prefetch(tied.rows[i + kRowsAhead], field.offset + sizeof(std::uint32_t));
                if (i + kRowsAhead / 2 < end)
                    prefetch(reinterpret_cast<const std::byte*>(
                                 field.bytes(tied.rows[i + kRowsAhead / 2]).data()) +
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

    /// Puts the rows in the order of the sorted entries, which are in `words`.
    void reorder_rows(const TiedRows& tied, int number_bits) const {
        const Word mask = (Word{1} << number_bits) - 1;
        const bool is_large = tied.count * sizeof(RowPointer) > kCachedBytes / 2;
        crew_.for_slices(tied.count, [=](std::size_t begin, std::size_t end) {
            for (std::size_t i = begin; i < end; ++i) {
                if (is_large && i + kRowsAhead < end) prefetch(&tied.rows[tied.words[i + kRowsAhead] & mask]);
                tied.entries[i] = std::bit_cast<Word>(tied.rows[tied.words[i] & mask]);
            }
        });
        copy_to_rows(tied, tied.entries);
    }

    void copy_to_rows(const TiedRows& tied, const Word* pointers) const {
        crew_.for_slices(tied.count, [=](std::size_t begin, std::size_t end) {
            std::memcpy(tied.rows + begin, pointers + begin, (end - begin) * sizeof(Word));
        });
    }

    TiedRows sort_ties(const TiedRows& tied, int number_bits) const {
        const auto ties = [=](std::size_t a, std::size_t b) {
            return (tied.words[a] ^ tied.words[b]) >> number_bits == 0;
        };
        // Threads take stretches that begin where a group does. These are found first, because
        // sorting a group overwrites its words.
        boost::container::small_vector<std::size_t, 2> starts{0};
        while (starts.back() < tied.count) {
            std::size_t next = std::min(starts.back() + Crew::kRowsPerThread, tied.count);
            while (next < tied.count && ties(next - 1, next)) ++next;
            starts.push_back(next);
        }
        const Field& next_key = order_.keys()[tied.at.key].field;
        const std::size_t key_bytes = next_key.offset + next_key.width +
                                      (next_key.type.form() == Form::kBytes ? tied.at.text_offset + 32 : 0);
        TiedRows majority = tied.part(0, 0, tied.at);
        crew_.for_each(starts.size() - 1, [&](std::size_t stretch) {
            const KeySort alone(order_, crew_.alone());
            const std::size_t stop = starts[stretch + 1];
            std::size_t prefetched = tied.count > Crew::kRowsPerThread ? starts[stretch] : stop;
            for (std::size_t begin = starts[stretch]; begin + 1 < stop; ++begin) {
                if (!ties(begin, begin + 1)) continue;
                std::size_t end = begin + 2;
                while (end < stop && ties(begin, end)) ++end;
                // Small groups cannot hide their own misses, so the next ones' rows are fetched meanwhile.
                for (prefetched = std::max(prefetched, begin);
                     prefetched + 1 < std::min(begin + 2 * kRowsAhead, stop); ++prefetched) {
                    if (ties(prefetched, prefetched + 1) ||
                        (prefetched > begin && ties(prefetched - 1, prefetched)))
                        prefetch(tied.rows[prefetched], key_bytes);
                }
                const TiedRows group = tied.part(begin, end, tied.at);
                if (group.count > tied.count / 2) {
                    majority = group;
                } else {
                    alone.sort(group);
                }
                begin = end - 1;
            }
        });
        return majority;
    }

    void insert_each_row(const TiedRows& tied) const {
        for (std::size_t i = 1; i < tied.count; ++i) {
            RowPointer* place = tied.rows + i;
            for (; place > tied.rows && order_.compare_rows(place[-1], place[0], tied.at.key) > 0; --place) {
                std::swap(place[-1], place[0]);
            }
        }
    }

    void sort_by_comparing(const TiedRows& tied) const {
        std::iota(tied.words, tied.words + tied.count, 0);
        std::size_t compares = 0;
        std::sort(tied.words, tied.words + tied.count, [&](Word a, Word b) {
            if (++compares % kComparesPerCheck == 0) crew_.interrupt.check();
            const int order = order_.compare_rows(tied.rows[a], tied.rows[b], tied.at.key);
            return order != 0 ? order < 0 : a < b;
        });
        reorder_rows(tied, static_cast<int>(std::bit_width(tied.count)));
    }

    const RowOrder& order_;
    Crew crew_;
};

}  // namespace

void sort_rows(std::span<RowPointer> rows, const RowOrder& order, std::span<Word> scratch, const Crew& crew) {
    KeySort(order, crew).sort({rows.data(), scratch.data(), scratch.data() + rows.size(), rows.size(), {}});
}

}  // namespace sortie::engine
