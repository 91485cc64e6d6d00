#pragma once

#include "executor/aggregate/accumulator.hpp"
#include "executor/expr/environment.hpp"

namespace sortie::engine {

std::unique_ptr<Accumulator> make_host_accumulator(const HostAggregate& host, const Environment& environment);

}  // namespace sortie::engine
