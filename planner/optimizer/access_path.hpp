#pragma once

// Chooses between reading a table's heap and reading one of its indexes.

#include "planner/estimate/estimator.hpp"

namespace sortie::engine {

/// What the nodes above would like of a node's output.
struct Wish {
    /// If the node does not deliver this order, its rows will be sorted.
    Ordering order;
    /// Only so many rows will be read.
    std::optional<double> rows;
};

/// Makes `scan` read the rows that meet the conjuncts, with a Filter above it for those that an
/// index does not settle, and sets estimates and order. Returns the cost, in rows of a heap scan.
double choose_access_path(Plan& scan, Conjuncts conjuncts, const Wish& wish, bool may_use_indexes,
                          Estimator& estimator);

}  // namespace sortie::engine
