#pragma once

#include "planner/binder/query_block.hpp"
#include "planner/binder/typing.hpp"

// rank(value) WITHIN GROUP (ORDER BY key) and its kin: where a row with that value would stand in its group.
// That only takes counting the rows before it, so they need no sort.

namespace sortie::engine {

/// `add` leaves an aggregate call with its query, and returns the column of its result.
Expression hypothetical_rank(WindowKind kind, std::span<const SortValue> keys,
                             std::span<const Expression> values, Typing& typing,
                             const std::function<Expression(PendingCall)>& add);

}  // namespace sortie::engine
