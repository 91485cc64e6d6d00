#pragma once

#include "session/host/host_calls.hpp"
#include "session/host/host_failure.hpp"
#include "sortie/host.hpp"

namespace sortie::engine {

/// The functions and sources that the host gave a session. Names are folded to lower case, as SQL folds
/// them. Copies share the host's callables.
class HostObjects {
public:
    /// These two replace one with the same name and parameters.
    void add_function(std::string_view name, ScalarFunction function);
    void add_aggregate(std::string_view name, AggregateFunction function);
    /// Replaces any of that name.
    void add_source(std::string_view name, std::shared_ptr<const RowSource> source);
    void drop_source(std::string_view name);

    std::span<const HostFunction> functions() const { return functions_; }
    std::span<const std::shared_ptr<const HostAggregate>> aggregates() const { return aggregates_; }
    std::span<const HostSource> sources() const { return sources_; }

private:
    std::vector<HostFunction> functions_;
    /// What each of them points into.
    std::vector<std::shared_ptr<const HostCallable>> callables_;
    std::vector<std::shared_ptr<const HostAggregate>> aggregates_;
    std::vector<HostSource> sources_;
};

}  // namespace sortie::engine
