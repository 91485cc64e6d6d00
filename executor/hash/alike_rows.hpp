#pragma once

#include <array>

#include "types/vector.hpp"

namespace sortie::engine {

/// Finds which rows of a batch have the same values, where that takes no comparing: by the codes of a
/// dictionary, or by integers that lie close together. What depends only on those values is then done for the
/// first row of each kind.
class AlikeRows {
public:
    /// False if it cannot tell, or it would spare too few rows.
    bool find(std::span<const Vector* const> columns, Selection rows);

    Selection firsts() const { return {firsts_.data(), first_count_}; }
    /// By row.
    const RowIndex* first_of() const { return first_of_.data(); }

private:
    std::array<RowIndex, kBatchRows> firsts_;
    std::size_t first_count_ = 0;
    std::array<RowIndex, kBatchRows> first_of_;
};

}  // namespace sortie::engine
