#include "planner/plan/column_set.hpp"

#include <algorithm>

namespace sortie::engine {

std::pair<ColumnSet::iterator, bool> ColumnSet::insert(ColumnId id) { return flat_set::insert(id); }

ColumnSet set_of(std::span<const ColumnId> columns) {
    ColumnSet::sequence_type sorted(columns.begin(), columns.end());
    std::ranges::sort(sorted);
    sorted.erase(std::unique(sorted.begin(), sorted.end()), sorted.end());
    ColumnSet set;
    set.adopt_sequence(boost::container::ordered_unique_range, std::move(sorted));
    return set;
}

bool overlaps(const ColumnSet& a, const ColumnSet& b) {
    return std::ranges::any_of(a, [&](ColumnId id) { return b.contains(id); });
}

ColumnSet intersection_of(const ColumnSet& a, const ColumnSet& b) {
    ColumnSet common;
    for (const ColumnId id : a) {
        if (b.contains(id)) common.insert(id);
    }
    return common;
}

}  // namespace sortie::engine
