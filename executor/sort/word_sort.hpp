#pragma once

// Sorts 64-bit words. Every sort in the engine ends here.
//
// The words have been narrowed, so their high bits say roughly where each belongs. One counting pass
// puts each word near its place, and insertion sort finishes the job in nearly linear time. A large
// input is first dealt into buckets that fit the cache, and the buckets are shared among threads.
// Words that stay bunched after that go to Highway's vector quicksort, which does not care how they
// are spread.
//
// Dealing keeps the order in which words came. So those that arrive in order, whole or within each value of
// their high bits, or nearly so, are found to be sorted in their buckets and need no second pass.

#include <cstdint>
#include <span>

#include "executor/runtime/crew.hpp"

namespace sortie::engine {

using Word = std::uint64_t;

/// One pass can sort by this many bits; more buckets would thrash the TLB.
inline constexpr int kDealBits = 10;

/// Leaves the sorted words in `sorted`, which has their total size, and garbage in `pieces`.
void sort_words(std::span<const std::span<Word>> pieces, std::span<Word> sorted, const Crew& crew);

/// The same for one piece.
void sort_words(std::span<Word> words, std::span<Word> sorted, const Crew& crew);

/// The first pass alone: deals the words into buckets that are in order, and returns where each ends.
std::vector<std::size_t> deal_words(std::span<const std::span<Word>> pieces, std::span<Word> dealt,
                                    const Crew& crew);

/// A stable sort by the highest `bits` alone, up to kDealBits. Beside each word stand 8 bytes in `loads`,
/// and those are what `dealt` gets.
void deal_by_high_bits(std::span<Word> words, int bits, const void* loads, Word* dealt, const Crew& crew);

}  // namespace sortie::engine
