// Passes over the groups, vectors and rows that a scan is known not to want, before anything is decoded.
//
// It only has to be right about what it drops. Whoever gave the bounds still tests each row that comes
// through.
#pragma once

#include "storage/columns/group_reader.hpp"
#include "types/column_bounds.hpp"

namespace sortie::engine {

class Sieve {
public:
    void clear() { tests_.clear(); }
    void add(const ColumnBounds& bounds, Type type);

    /// Whether the reader's group may have a wanted row.
    bool admits(GroupReader& reader) const;
    /// Those of the `rows` of the reader's vector that may be wanted. They may be written to `out`.
    Selection sift(GroupReader& reader, Selection rows, RowIndex* out) const;

private:
    struct Test {
        ColumnBounds bounds;
        KeyPrefix least;
        KeyPrefix greatest;
    };

    std::vector<Test> tests_;
};

}  // namespace sortie::engine
