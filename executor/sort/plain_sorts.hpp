// The two plain sorts on which sorting and selecting words fall back.

#pragma once

#include <hwy/contrib/sort/vqsort.h>
#include <span>
#include "executor/sort/word_sort.hpp"

namespace sortie::engine {

inline constexpr std::size_t kInsertionLimit = 24;  // below this, counting costs more than it saves

// Insertion sort, from one array to another or in place. The largest word so far rides in a
// register, so swapping two neighbours, the usual case, takes no branch.
inline void insert_each(std::span<const Word> words, Word* sorted) {
    if (words.empty()) return;
    Word largest = words[0];
    for (std::size_t i = 1; i < words.size(); ++i) {
        const Word next = words[i];
        const Word smaller = next < largest ? next : largest;
        largest ^= next ^ smaller;
        std::size_t place = i - 1;
        for (; place > 0 && sorted[place - 1] > smaller; --place) sorted[place] = sorted[place - 1];
        sorted[place] = smaller;
    }
    sorted[words.size() - 1] = largest;
}

inline void quicksort(std::span<Word> words) {
    const hwy::Sorter sorter;
    sorter(words.data(), words.size(), hwy::SortAscending());
}

}  // namespace sortie::engine
