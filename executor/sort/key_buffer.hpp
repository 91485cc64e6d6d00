#pragma once

// A sort of one column of numbers needs no rows: each value becomes a word that sorts as it should,
// and is rebuilt from that word afterwards. NULLs are only counted.

#include "executor/runtime/operator.hpp"
#include "executor/sort/sort_space.hpp"
#include "executor/sort/word_sort.hpp"
#include "planner/estimate/block_sizing.hpp"

namespace sortie::engine {

/// The keys that one thread of such a sort holds in memory.
class KeyBuffer {
public:
    KeyBuffer(Direction direction, SortSpace& space, Context& context, const SortMemoryPlan& plan)
        : direction_(direction), space_(space), plan_(plan), words_(context) {}

    /// Takes the first of `rows`, as many as fit, and returns how many.
    std::size_t add(const Vector& column, Selection rows);
    void clear();

    Array<Word>& words() { return words_; }
    std::size_t nulls() const { return nulls_; }
    void report(MemoryReport& report) const;

private:
    Direction direction_;
    SortSpace& space_;
    SortMemoryPlan plan_;
    Array<Word> words_;
    std::size_t nulls_ = 0;
    MemoryReport arrays_;
};

/// Reads sorted words, and the NULLs that go before or after them, back as values.
struct SortedKeys {
    std::span<const Word> words;
    std::size_t nulls = 0;
    Direction direction;

    /// Fills `out` with the next values and returns how many; 0 at the end.
    std::size_t next(Vector& out);
};

}  // namespace sortie::engine
