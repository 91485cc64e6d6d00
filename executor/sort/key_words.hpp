// Reads the keys of packed rows as words that compare as the keys do, one word of every row at a time.

#pragma once

#include "executor/sort/row_order.hpp"
#include "executor/sort/word_sort.hpp"

namespace sortie::engine {

inline constexpr std::size_t kRowsAhead = 48;  // how far prefetching must lead to hide a miss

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

// These fill `tied.words`.

/// With each row's word of `field` at the cursor, which moves past it.
WordRange read_key_words(const TiedRows& tied, const Field& field, KeyCursor& at, const Crew& crew);
/// With 1 for a NULL, and otherwise 0.
WordRange read_null_flags(const TiedRows& tied, const Field& field, const Crew& crew);

}  // namespace sortie::engine
