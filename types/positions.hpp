// Columns and fields are named by their positions in short lists.

#pragma once

#include <algorithm>
#include <numeric>
#include <vector>

namespace sortie::engine {

/// Where `wanted` first stands among the items; their count if it is not there.
template <class Items, class T, class Projection = std::identity>
std::size_t position_of(const Items& items, const T& wanted, Projection projection = {}) {
    return static_cast<std::size_t>(std::ranges::find(items, wanted, projection) - std::ranges::begin(items));
}

template <class Items, class T, class Projection = std::identity>
bool contains(const Items& items, const T& wanted, Projection projection = {}) {
    return std::ranges::find(items, wanted, projection) != std::ranges::end(items);
}

/// Appends an item unless it is there already.
template <class T>
void add_once(std::vector<T>& items, const T& item) {
    if (!contains(items, item)) items.push_back(item);
}

/// 0, 1, ... count - 1.
inline std::vector<std::size_t> first_positions(std::size_t count) {
    std::vector<std::size_t> positions(count);
    std::iota(positions.begin(), positions.end(), 0);
    return positions;
}

}  // namespace sortie::engine
