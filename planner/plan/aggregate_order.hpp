#pragma once

#include <algorithm>

#include "planner/plan/plan.hpp"

namespace sortie::engine {

inline bool is_percentile(const AggregateCall& call) {
    return call.kind == AggregateKind::kPercentileCont || call.kind == AggregateKind::kPercentileDisc;
}

/// string_agg and array_agg: their results grow with the group, and show the order of its rows.
inline bool concatenates(const AggregateCall& call) {
    return call.kind == AggregateKind::kStringAgg || call.kind == AggregateKind::kArrayAgg;
}

inline bool depends_on_direction(const AggregateCall& call) {
    return concatenates(call) || call.kind == AggregateKind::kAnyValue;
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
