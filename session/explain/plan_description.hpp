#pragma once

#include "executor/runtime/measurements.hpp"
#include "planner/physical/physical_plan.hpp"
#include "session/explain/explain_node.hpp"

namespace sortie::engine {

/// What EXPLAIN ANALYZE saw.
struct ExplainedRun {
    const Measurements& measurements;
    std::string_view spill_method;

    const NodeMeasurements& of(const PhysicalPlan& plan) const {
        static const NodeMeasurements never_built;
        const auto found = measurements.nodes.find(&plan);
        return found == measurements.nodes.end() ? never_built : found->second;
    }
};

/// The plan with its estimates, and beside them the run's measurements if there was one. As in PostgreSQL, a
/// Filter or Project is not a node of its own but part of the one below it. So is a Gather.
ExplainNode describe_query(const PhysicalQuery& query, const ExplainedRun* run, ExplainDetail detail);

}  // namespace sortie::engine
