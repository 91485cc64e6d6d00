#pragma once

#include <bitset>
#include <functional>

#include "planner/parser/syntax.hpp"
#include "planner/plan/renaming.hpp"
#include "planner/plan/traversal.hpp"
#include "types/row_layout.hpp"

// GROUPING SETS, ROLLUP and CUBE, as one ordinary aggregate that reads its input once.
//
// Each row is paired with the number of each set, and the keys that the set lacks become NULL. Grouping by
// the keys and that number then gives all the sets' groups, whatever the calls are. If they can be computed
// in two steps, the rows are first grouped by all the keys, and only those groups are copied.
//
//   ROLLUP (a, b)     a b        0 a b
//                           ->   1 a -
//                                2 - -

namespace sortie::engine {

/// A bit for each of GROUP BY's keys.
using KeySet = std::bitset<kMaxColumns>;

/// The sets that GROUP BY stands for; one if it is plain. `key_of` binds a key, and returns its number.
std::vector<KeySet> list_grouping_sets(const syntax::Select& select,
                                       const std::function<std::size_t(const syntax::Expr&)>& key_of);

class GroupingSets {
public:
    /// `keys` are the columns that the sets' bits stand for.
    GroupingSets(std::span<const KeySet> sets, std::span<const ColumnId> keys, Query& query);

    /// From each key that some set lacks to the column in which the result has it, or NULL.
    const Renaming& masked() const { return masked_; }
    /// grouping() of some of the keys, for the rows of the result.
    Expression grouping_of(std::span<const ColumnId> keys) const;

    /// Makes an Aggregate by all the keys one by the sets.
    void apply(Plan& aggregate) const;

private:
    /// Whether a row's set, which is in column `number`, has the key.
    Expression has_key(ColumnId key, ColumnId number) const;
    void copy_for_sets(Plan& rows, Aggregate& aggregate) const;
    Plan rows_of_empty_sets(std::span<const ColumnId> columns) const;

    std::span<const KeySet> sets_;
    std::span<const ColumnId> keys_;
    Query& query_;
    Renaming masked_;
    /// The set's number, in the result.
    ColumnId number_ = 0;
};

}  // namespace sortie::engine
