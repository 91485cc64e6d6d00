#pragma once

#include <algorithm>

#include "planner/plan/plan.hpp"

namespace sortie::engine {

inline bool is_percentile(const AggregateCall& call) { return properties_of(call.kind).is_percentile; }

inline bool concatenates(const AggregateCall& call) { return properties_of(call.kind).concatenates; }

inline bool depends_on_direction(const AggregateCall& call) {
    return concatenates(call) || properties_of(call.kind).takes_first;
}

/// Whether this is the node that EXPLAIN calls Ordered Aggregate.
inline bool is_ordered(const Aggregate& aggregate) {
    return std::ranges::any_of(aggregate.calls,
                               [](const AggregateCall& call) { return !call.order.empty(); });
}

/// Whether some result shows the order in which the rows arrive.
inline bool shows_input_order(const Aggregate& aggregate) {
    return std::ranges::any_of(
        aggregate.calls, [](const AggregateCall& call) { return concatenates(call) && call.order.empty(); });
}

inline bool starts_with(const Ordering& order, const Ordering& prefix) {
    return prefix.size() <= order.size() && std::equal(prefix.begin(), prefix.end(), order.begin());
}

}  // namespace sortie::engine
