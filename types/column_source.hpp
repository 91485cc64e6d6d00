#pragma once

#include "types/vector.hpp"

namespace sortie::engine {

/// Rows that are stored a column at a time, and can give any of their values without touching the others.
class ColumnSource {
public:
    /// Makes `out` these rows of one column. They may be in any order, but none comes twice.
    virtual void read(std::size_t column, Selection rows, Vector& out) = 0;

protected:
    ~ColumnSource() = default;
};

}  // namespace sortie::engine
