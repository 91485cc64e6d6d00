#pragma once

#include <cstddef>

namespace sortie::engine {

/// Positions among some rows, from `begin` up to but not including `end`.
struct RowRange {
    std::size_t begin = 0;
    std::size_t end = 0;

    std::size_t size() const { return end - begin; }
    bool empty() const { return begin == end; }
    bool has(std::size_t position) const { return position - begin < size(); }
    bool operator==(const RowRange&) const = default;
};

}  // namespace sortie::engine
