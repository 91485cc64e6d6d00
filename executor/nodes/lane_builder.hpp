// Builds the copies of an operator that several threads run. lanes.hpp decides how many.

#pragma once

#include "executor/nodes/builder.hpp"
#include "executor/nodes/lanes.hpp"

namespace sortie::engine {

/// The input of a Sort, once for each of the task's lanes. They divide its scan between them.
std::vector<OperatorPtr> build_sort_inputs(const Plan& sort, const SortTask& task, Runtime& runtime);

/// All the nodes from `top` down to the source, once for each lane, under a Gather.
OperatorPtr build_in_lanes(const Plan& top, Lanes lanes, Runtime& runtime);

}  // namespace sortie::engine
