#pragma once

#include <memory>

#include "executor/expr/environment.hpp"
#include "executor/runtime/measurements.hpp"
#include "executor/runtime/resources.hpp"
#include "planner/physical/physical_plan.hpp"

namespace sortie::engine {

/// One run of a query. Used by one thread at a time, not always the same one.
class Execution {
public:
    /// Work on the result that the workers do, each for its own morsels, such as printing it.
    struct LastStep {
        std::span<const Type> types;
        std::function<OperatorPtr(OperatorPtr rows, Context& context)> make;
    };

    /// Waits for the query's minimum memory. `last_step` may be null, and outlives it.
    Execution(const PhysicalQuery& query, const Resources& resources, const LastStep* last_step = nullptr);
    ~Execution();

    /// The next rows, never none, valid until the next call; null at the end.
    /// After an exception the Execution may only be destroyed.
    Batch* next();
    /// Passes all the remaining rows to `consume`, on this thread, while the workers make the next ones.
    void for_each(const std::function<void(Batch&)>& consume);

    /// For PhysicalQuery::afterwards, once the first rows have come.
    Environment environment() const;

    /// Ends the run, after which it may only be destroyed. There are measurements only if the resources asked
    /// for them.
    const Measurements& end();

private:
    struct State;
    std::unique_ptr<State> state_;
};

}  // namespace sortie::engine
