#pragma once

#include "planner/plan/plan.hpp"

namespace sortie::engine {

/// What the nodes above would like of a node's output.
struct Wish {
    /// If the node does not deliver this order, its rows will be sorted.
    Ordering order;
    /// Only so many rows will be read.
    std::optional<double> rows;
};

/// How many rows a Limit reads, or a guess at it.
std::optional<double> rows_read_by(const Limit& limit);
/// What a Filter, Project, Sort or Limit wishes of its input. Any other node wishes nothing.
Wish wish_below(const Plan& plan, const Wish& wish);

}  // namespace sortie::engine
