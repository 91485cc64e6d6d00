#pragma once

#include "executor/runtime/runtime.hpp"

namespace sortie::engine {

/// The operators for a plan and everything below it.
OperatorPtr build_operator(const Plan& plan, Runtime& runtime);

}  // namespace sortie::engine
