#pragma once

#include "executor/aggregate/row_feed.hpp"
#include "executor/expr/environment.hpp"
#include "planner/physical/physical_plan.hpp"
#include "planner/plan/traversal.hpp"

namespace sortie::engine {

/// How a hash aggregate lays out the states of one group, side by side. Its workers share this.
struct HashedCalls {
    struct Call {
        std::unique_ptr<Accumulator> accumulator;
        FeedRule rule;
        std::size_t offset;
    };

    HashedCalls(const PhysicalPlan& plan, const Environment& environment)
        : input_types(environment.types_of(plan.inputs[0].output)),
          key_columns(positions_of(plan.inputs[0].output, plan.as<Aggregate>()->groups)),
          saved_types(environment.types_of(plan.as<Aggregate>()->groups)),
          output_types(environment.types_of(plan.output)) {
        for (const AggregateCall& call : plan.as<Aggregate>()->calls) {
            calls.push_back(
                {make_accumulator(call, environment), feed_rule(call, plan.inputs[0].output), state_bytes});
            state_bytes += calls.back().accumulator->state_bytes();
        }
        if (!calls.empty()) saved_types.emplace_back(TypeId::kBytea);
    }

    std::vector<Call> calls;
    std::size_t state_bytes = 0;

    std::vector<Type> input_types;
    std::vector<std::size_t> key_columns;
    /// A group that has left its table is a row of its keys and then, if there are calls, their saved states.
    std::vector<Type> saved_types;
    std::vector<Type> output_types;
};

}  // namespace sortie::engine
