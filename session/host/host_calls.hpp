#pragma once

// The host's functions and aggregates, as the engine calls them.

#include "planner/binder/binder.hpp"
#include "sortie/host.hpp"

namespace sortie::engine {

/// What a HostFunction points into.
struct HostCallable {
    HostCallable(std::string_view given_name, ScalarFunction given);
    HostCallable(const HostCallable&) = delete;

    HostFunction declaration() const;

    std::string name;
    ScalarFunction host;
    Function function;
};

/// Throws 22023 for one that is incomplete, and 54000 for too large a state.
std::shared_ptr<const HostAggregate> to_host_aggregate(std::string_view name, AggregateFunction function);

}  // namespace sortie::engine
