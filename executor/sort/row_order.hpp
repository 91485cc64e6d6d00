#pragma once

#include <span>
#include <vector>

#include "types/ordering.hpp"
#include "types/row_layout.hpp"

namespace sortie::engine {

/// A sort key, by position among an operator's columns.
struct KeyColumn {
    std::size_t column;
    Direction direction;
    bool operator==(const KeyColumn&) const = default;
};

/// The order of packed rows, one comparison at a time. Sorting avoids it; see key_sort.hpp.
class RowOrder {
public:
    struct Key {
        Field field;
        Direction direction;
    };

    RowOrder(const RowLayout& layout, std::span<const KeyColumn> keys);

    const std::vector<Key>& keys() const { return keys_; }
    void keep_first_keys(std::size_t count) {
        keys_.erase(keys_.begin() + static_cast<std::ptrdiff_t>(count), keys_.end());
    }
    /// Negative, zero or positive. Keys before `first_key` are taken to be equal.
    int compare_rows(RowPointer a, RowPointer b, std::size_t first_key = 0) const;

private:
    std::vector<Key> keys_;
};

/// How two values compare when at least one is NULL.
inline int compare_nulls(bool a_is_null, bool b_is_null, Direction direction) {
    return direction.nulls_first ? b_is_null - a_is_null : a_is_null - b_is_null;
}

}  // namespace sortie::engine
