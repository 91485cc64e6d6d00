#pragma once

#include "executor/sort/word_sort.hpp"

namespace sortie::engine {

/// Rearranges `words` just enough that each of `ranks` (ascending) holds what a sort would put there.
void select_words(std::span<Word> words, std::span<const std::size_t> ranks, const Interrupt& interrupt);
/// The same for words in several pieces. They end up in `placed`, which has their total size.
void select_words(std::span<const std::span<Word>> pieces, std::span<Word> placed,
                  std::span<const std::size_t> ranks, const Crew& crew);

}  // namespace sortie::engine
