#pragma once

#include "types/value.hpp"

namespace sortie::engine {

/// The values of one column that may be wanted.
struct ColumnBounds {
    std::size_t column = 0;
    /// Both are included. NULL stands for no bound.
    Value least = {};
    Value greatest = {};
    bool wants_nulls = false;
    bool wants_values = true;
};

}  // namespace sortie::engine
