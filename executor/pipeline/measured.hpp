#pragma once

#include "executor/pipeline/stage.hpp"
#include "executor/runtime/measurements.hpp"

namespace sortie::engine {

/// Counts and times another stage, and its operators, for EXPLAIN ANALYZE.
StagePtr make_measured(StagePtr inner, const PhysicalPlan& plan, std::span<const Type> types,
                       Measurements& measurements);

}  // namespace sortie::engine
