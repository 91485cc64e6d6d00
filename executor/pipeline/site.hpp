#pragma once

#include "executor/pipeline/stage.hpp"
#include "executor/runtime/workspace.hpp"
#include "planner/physical/physical_plan.hpp"

namespace sortie::engine {

/// A node, and what this run of the query can give it. All that it refers to outlives the node's stage.
struct Site {
    const PhysicalPlan& plan;
    /// The calling thread's.
    Environment& environment;
    const Workspace& workspace;
    const Pipeline& pipeline;
    /// Less than planned while other queries are running.
    std::size_t share;
    std::size_t most_workers;
    /// What it may hold until it delivers its first row: at least `share`.
    std::size_t filling_share = share;

    std::vector<Type> output_types() const { return environment.types_of(plan.output); }
    std::size_t workers_for(double bytes) const { return pipeline.workers_for(bytes, most_workers); }

    std::size_t workers_for(std::size_t rows, double width) const {
        return workers_for(static_cast<double>(rows) * std::max(width, kLeastRowWork));
    }

    /// `usual`, unless tests want morsels so small that even a few rows make several.
    std::size_t rows_per_morsel(std::size_t usual, std::size_t all_rows) const {
        constexpr std::size_t kForcedMorsels = 64;
        return workspace.settings.force_parallel ? std::min(all_rows / kForcedMorsels + 1, usual) : usual;
    }
};

}  // namespace sortie::engine
