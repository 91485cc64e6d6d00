#pragma once

#include <bitset>
#include <span>

#include "types/row_layout.hpp"

namespace sortie::engine {

/// The columns of a table that a reader will look at. The others' Bytes values may come out empty, so a
/// huge one need not fit in memory.
class WantedFields {
public:
    static WantedFields all() {
        WantedFields wanted;
        wanted.positions_.set();
        return wanted;
    }
    explicit WantedFields(std::span<const std::size_t> positions = {}) {
        for (const std::size_t position : positions) add(position);
    }

    void add(std::size_t position) { positions_.set(position); }
    bool is_empty() const { return positions_.none(); }
    bool contains(const Field& field) const { return positions_[field.index]; }

private:
    std::bitset<kMaxColumns> positions_;
};

}  // namespace sortie::engine
