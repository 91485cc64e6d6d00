// What the passes over a physical plan need to know of each kind of node.
#pragma once

#include <functional>

#include "planner/physical/physical_plan.hpp"
#include "planner/plan/traversal.hpp"

namespace sortie::engine {

enum class Role : std::uint8_t {
    kSource,   // begins a pipeline, and has no input
    kStep,     // works on each morsel of its first input as it passes
    kBreaker,  // the sink of its inputs' pipelines, and then the source of its own
    kGather,   // the same, but both run at once
    kAppend,   // passes on the morsels of one input after another
};

struct NodeTraits {
    Role role;
    /// What each worker needs of the node's share; 0 if the node holds no rows, and so has no share.
    std::size_t bytes_per_worker = 0;
};

NodeTraits traits_of(const PhysicalPlan& plan);
/// Whether it is a Limit that the sort right below it can apply. A sort that keeps all its rows knows their
/// positions, so nobody need count them, and they need not be one stream.
bool is_applied_limit(const PhysicalPlan& plan);

/// The node's own expressions, not its inputs'.
void for_each_expression(PhysicalPlan& plan, const std::function<void(Expression&)>& visit);
void for_each_expression(const PhysicalPlan& plan, const std::function<void(const Expression&)>& visit);
/// The subqueries in those expressions.
void for_each_subquery(const PhysicalPlan& plan, const std::function<void(const Expression&)>& visit);

/// About how many bytes the pipeline that ends in this node reads from its source.
double source_bytes(const PhysicalPlan& plan);

}  // namespace sortie::engine
