// Chooses between reading a table's heap and reading one of its indexes.
#pragma once

#include "planner/estimate/estimator.hpp"
#include "planner/physical/physical_plan.hpp"

namespace sortie::engine {

/// What the nodes above would like of a node's output.
struct Wish {
    /// If the node does not deliver this order, its rows will be sorted.
    Ordering order;
    /// Only so many rows will be read.
    std::optional<double> rows;
};

struct AccessPath {
    /// A scan, with a Filter above it for the conditions that an index does not settle.
    PhysicalPlan plan;
    /// In rows of a heap scan.
    double cost;
};

/// For a Scan, perhaps under a Filter, whose rows must also meet `conjuncts`.
AccessPath choose_access_path(Plan& scan, Conjuncts conjuncts, const Wish& wish, bool may_use_indexes,
                              Estimator& estimator);

}  // namespace sortie::engine
