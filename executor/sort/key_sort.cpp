#include "executor/sort/key_sort.hpp"
#include "executor/sort/key_words.hpp"
#include "memory/prefetch.hpp"

#include <bit>
#include <boost/container/small_vector.hpp>
#include <numeric>

namespace sortie::engine {
namespace {

constexpr std::size_t kFewRows = 6;               // cheaper to compare than to narrow
constexpr std::size_t kRowsWorthNoticing = 2048;  // to be in order already
constexpr std::size_t kComparesPerCheck = 1 << 16;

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
            WordRange range = read_key_words(tied, key.field, next, crew_);
            bool descending = key.direction.descending;
            if (range.has_null && !tied.at.past_null_flag) {
                next = tied.at;
                next.past_null_flag = true;
                range = read_null_flags(tied, key.field, crew_);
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

/// Whether a few pairs of rows have the order of the keys from `first` on, or the opposite one.
bool seem_to_follow(const TiedRows& tied, const RowOrder& order, std::size_t first,
                    bool is_opposite = false) {
    constexpr std::size_t kPairsTried = 32;  // which rows in no order almost never pass
    const auto compare_at = [&](std::size_t a, std::size_t b) {
        return order.compare_rows(tied.rows[is_opposite ? b : a], tied.rows[is_opposite ? a : b], first);
    };
    const std::size_t step = tied.count / kPairsTried;
    for (std::size_t i = 1; i < tied.count; i += step) {
        if (compare_at(i - 1, i) > 0 || (i > step && compare_at(i - step, i) > 0)) return false;
    }
    return compare_at(0, tied.count - 1) < 0;
}

/// Whether all do. It is one pass over the rows, where sorting by those keys would take one for each.
bool follow_keys(const TiedRows& tied, const RowOrder& order, std::size_t first, const Crew& crew) {
    std::atomic<bool> follows = true;
    crew.for_slices(tied.count - 1, [&](std::size_t begin, std::size_t end) {
        const std::size_t offset = order.keys()[first].field.offset;
        for (std::size_t i = begin; i < end && follows.load(std::memory_order_relaxed); ++i) {
            if (i + kRowsAhead < end) prefetch(tied.rows[i + kRowsAhead] + offset);
            if (order.compare_rows(tied.rows[i], tied.rows[i + 1], first) > 0) follows = false;
        }
    });
    return follows;
}

/// The same for the last key alone, whose words are quicker to compare than its rows.
bool follow_last_key(const TiedRows& tied, const RowOrder& order, const Crew& crew,
                     bool is_opposite = false) {
    const std::size_t last = order.keys().size() - 1;
    const auto& [field, direction] = order.keys()[last];
    KeyCursor at{last};
    if (read_key_words(tied, field, at, crew).has_null || at.key == last) return false;
    std::atomic<bool> follows = true;
    crew.for_slices(tied.count - 1, [&, descending = direction.descending != is_opposite](std::size_t begin,
                                                                                          std::size_t end) {
        const std::span<const Word> words(tied.words + begin, end + 1 - begin);
        if (!(descending ? std::ranges::is_sorted(words, std::greater()) : std::ranges::is_sorted(words)))
            follows = false;
    });
    return follows;
}

/// The sort is stable, so the last keys need no sorting if the rows arrive in their order.
std::size_t keys_to_sort_by(const TiedRows& all, const RowOrder& order, const Crew& crew) {
    const std::size_t keys = order.keys().size();
    for (std::size_t first = 0; first < keys; ++first) {
        if (!seem_to_follow(all, order, first)) continue;
        if (first + 1 == keys ? follow_last_key(all, order, crew) : follow_keys(all, order, first, crew))
            return first;
    }
    return keys;
}

/// Reverses rows whose words are their keys, but keeps those that tie in their order.
void turn_round(const TiedRows& all, const Crew& crew) {
    const std::span<const Word> words(all.words, all.count);
    crew.for_slices(all.count - 1, [&](std::size_t begin, std::size_t end) {
        for (std::size_t i = begin; i < end; ++i) {
            if (words[i] != words[i + 1] || (i > 0 && words[i] == words[i - 1])) continue;
            const std::size_t first = i;
            while (i + 1 < words.size() && words[i + 1] == words[first]) ++i;
            std::reverse(all.rows + first, all.rows + i + 1);
        }
    });
    crew.for_slices(all.count / 2, [&](std::size_t begin, std::size_t end) {
        std::swap_ranges(all.rows + begin, all.rows + end,
                         std::reverse_iterator(all.rows + all.count - begin));
    });
}

}  // namespace

void sort_rows(std::span<RowPointer> rows, const RowOrder& order, std::span<Word> scratch, const Crew& crew) {
    const TiedRows all{rows.data(), scratch.data(), scratch.data() + rows.size(), rows.size(), {}};
    if (rows.size() < kRowsWorthNoticing) return KeySort(order, crew).sort(all);
    const Crew own = crew.for_rows(rows.size());
    RowOrder shorter = order;
    shorter.keep_first_keys(keys_to_sort_by(all, order, own));
    if (shorter.keys().size() == 1 && seem_to_follow(all, shorter, 0, true) &&
        follow_last_key(all, shorter, own, true))
        return turn_round(all, own);
    KeySort(shorter, crew).sort(all);
}

}  // namespace sortie::engine
