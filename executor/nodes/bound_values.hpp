#pragma once

#include "executor/expr/environment.hpp"
#include "planner/physical/physical_plan.hpp"
#include "types/column_bounds.hpp"

namespace sortie::engine {

/// A scan's bounds for one run. One whose value fails is left out: the filter meets the error, if a row gets
/// that far.
std::vector<ColumnBounds> evaluate_bounds(std::span<const ScanBound> bounds, Environment& environment);

}  // namespace sortie::engine
