#pragma once

#include <boost/container/flat_set.hpp>
#include <boost/container/small_vector.hpp>
#include <functional>
#include <span>

#include "planner/plan/expression.hpp"

namespace sortie::engine {

/// Most have a few columns, which then take no allocation.
class ColumnSet
    : public boost::container::flat_set<ColumnId, std::less<>, boost::container::small_vector<ColumnId, 10>> {
public:
    // Boost's ways to add many at once would each put 10 kB of merging into the library, for each kind of
    // iterator.
    ColumnSet() = default;
    ColumnSet(std::initializer_list<ColumnId> ids) { insert(ids.begin(), ids.end()); }
    template <class Iterator>
    ColumnSet(Iterator first, Iterator last) {
        insert(first, last);
    }

    std::pair<iterator, bool> insert(ColumnId id);
    iterator insert(const const_iterator&, ColumnId id) { return insert(id).first; }
    template <class Iterator>
    void insert(Iterator first, Iterator last) {
        for (; first != last; ++first) insert(*first);
    }
    void merge(const ColumnSet& other) { insert(other.begin(), other.end()); }
};

ColumnSet set_of(std::span<const ColumnId> columns);
bool overlaps(const ColumnSet& a, const ColumnSet& b);
ColumnSet intersection_of(const ColumnSet& a, const ColumnSet& b);

}  // namespace sortie::engine
