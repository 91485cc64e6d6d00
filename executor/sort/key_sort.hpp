#pragma once

// Sorts packed rows, almost without comparing them.
//
// A row's keys read as a sequence of words that compare as the keys do: a NULL flag if the column
// has NULLs, then one word for a number, or seven bytes at a time of a text. Whole keys are too long
// to sort quickly, but the rows at hand rarely use all their bits. So each word is *narrowed* to its
// distance from the smallest, and as many words as fit are packed above the row's number:
//
//   ORDER BY kind, amount DESC    5,000,000 rows, kind from 0 to 19
//   | kind: 5 bits | the highest 36 bits of amount | row number: 23 bits |
//
// Those entries are sorted as plain integers. Rows that tie are sorted again, from the word that did
// not fit, and narrowed afresh: fewer rows need fewer bits for their numbers, and share more of their
// keys. A word that all rows share takes no bits at all, and a text's common prefix is skipped whole.
//
// The row number breaks the last tie, so the sort is stable. Rows that arrive in the order of their last
// key, as events do in that of their time, are therefore sorted by the other keys alone. Those that arrive
// in the opposite order of their only key are just turned round.

#include "executor/sort/row_order.hpp"
#include "executor/sort/word_sort.hpp"
#include "planner/estimate/block_sizing.hpp"

namespace sortie::engine {

/// The scratch space that sort_rows needs for each row.
inline constexpr std::size_t kScratchWordsPerRow = 2;
static_assert(sizeof(RowPointer) + kScratchWordsPerRow * sizeof(Word) == kArrayBytesPerSortedRow);

void sort_rows(std::span<RowPointer> rows, const RowOrder& order, std::span<Word> scratch, const Crew& crew);

}  // namespace sortie::engine
