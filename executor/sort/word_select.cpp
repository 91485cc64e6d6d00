// Quickselect for several ranks at once: it partitions as quicksort does, but enters only the sides that hold
// a wanted rank. After too many bad pivots it sorts what is left.

#include "executor/sort/word_select.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include "executor/sort/plain_sorts.hpp"

namespace sortie::engine {
namespace {

/// Moves the words that satisfy `goes_left` to the front, without a branch to mispredict.
template <class Predicate>
std::size_t partition_words(std::span<Word> words, Predicate goes_left) {
    std::size_t left = 0;
    for (Word& slot : words) {
        const Word word = slot;
        slot = words[left];
        words[left] = word;
        left += goes_left(word);
    }
    return left;
}

void select_from(std::span<Word> words, std::size_t base, std::span<const std::size_t> ranks, int depth_left,
                 const Interrupt& interrupt) {
    if (ranks.empty()) return;
    if (words.size() <= kInsertionLimit) return insert_each(words, words.data());
    if (depth_left == 0) return quicksort(words);
    interrupt.check();

    // A pivot from a sorted sample, near the middle rank, leaves that rank near the edge of its side.
    std::array<Word, kInsertionLimit - 1> sample;
    for (std::size_t i = 0; i < sample.size(); ++i) sample[i] = words[i * words.size() / sample.size()];
    insert_each(sample, sample.data());
    const std::size_t place = (ranks[ranks.size() / 2] - base) * sample.size() / words.size();
    const Word pivot = sample[place < sample.size() / 2 ? place + 1 : place - 1];

    const std::size_t below = partition_words(words, [=](Word word) { return word < pivot; });
    std::size_t above = below;
    if (below == 0) above = partition_words(words, [=](Word word) { return word == pivot; });
    select_from(words.first(below), base, {ranks.begin(), std::ranges::lower_bound(ranks, base + below)},
                depth_left - 1, interrupt);
    select_from(words.subspan(above), base + above,
                {std::ranges::lower_bound(ranks, base + above), ranks.end()}, depth_left - 1, interrupt);
}

}  // namespace

void select_words(std::span<Word> words, std::span<const std::size_t> ranks, const Interrupt& interrupt) {
    select_from(words, 0, ranks, 2 * static_cast<int>(std::bit_width(words.size())), interrupt);
}

void select_words(std::span<const std::span<Word>> pieces, std::span<Word> placed,
                  std::span<const std::size_t> ranks, const Crew& crew) {
    if (placed.empty()) return;
    const std::vector<std::size_t> ends = deal_words(pieces, placed, crew);
    crew.for_rows(placed.size()).for_each(ends.size(), [&](std::size_t bucket) {
        const std::size_t begin = bucket == 0 ? 0 : ends[bucket - 1];
        select_from(placed.first(ends[bucket]).subspan(begin), begin,
                    {std::ranges::lower_bound(ranks, begin), std::ranges::lower_bound(ranks, ends[bucket])},
                    2 * static_cast<int>(std::bit_width(placed.size())), crew.interrupt);
    });
}

}  // namespace sortie::engine
