#pragma once

#include "executor/spill/row_store.hpp"

// Among intervals that are sorted by their starts, finds those that are still open at some point.
//
// They may have started at any time before it, so the order alone does not say where to look. This is a
// binary tree over the rows, in which each node has the furthest end below it. A search passes over whatever
// ends too soon.
//
//                    90
//          90                  70
//     90        35        60        70      an end after 65: rows 0 to 7 and 24 to 31 are looked at
//    0..7      8..15    16..23    24..31

namespace sortie::engine {

class ReachTree {
public:
    /// `field` holds the ends. If `reaches_down`, further means less. It takes at most about `bytes`.
    ReachTree(const RowStore& rows, const Field& field, bool reaches_down, std::size_t bytes,
              const Workspace& workspace);

    /// No larger than the word of any value that reaches as far as this one.
    std::uint64_t word_of(const Vector& values, std::size_t row) const;
    /// The first of the positions whose row may reach as far as `word`, or their end.
    std::size_t find(RowRange positions, std::uint64_t word, RowStore::Cursor& rows) const;

private:
    std::uint64_t word_of(RowPointer row) const;
    /// The first from `leaf` on that reaches so far, or leaves_.
    std::size_t next_leaf(std::size_t leaf, std::uint64_t word) const;

    Field field_;
    std::uint64_t flip_;
    /// A leaf stands for 2 to this power of rows.
    int leaf_bits_ = 3;
    std::size_t leaves_;
    /// Node n has the children 2n and 2n + 1.
    Array<std::uint64_t> nodes_;
};

}  // namespace sortie::engine
