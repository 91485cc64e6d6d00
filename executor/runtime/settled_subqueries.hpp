#pragma once

#include <map>

#include "planner/plan/plan.hpp"

namespace sortie::engine {

/// The results of subqueries that read no outer column.
struct SettledSubqueries {
    struct Result {
        Result(Type type, Context& context) : bytes(&context, {64, 64, 64}), value(type, context) {}

        GenerationContext bytes;
        /// Of one row.
        Vector value;
    };

    std::map<const Plan*, Result> results;
    /// Of all their texts.
    std::size_t length = 0;
};

}  // namespace sortie::engine
