#pragma once

#include <vector>

#include "planner/binder/override.hpp"
#include "planner/plan/plan.hpp"
#include "planner/plan/planning_meter.hpp"

namespace sortie::engine {

/// Stops a statement that would overrun the stack, here or in later passes, or the memory limit.
/// What is too deep or too long fails with 54001.
class PlanLimits {
public:
    explicit PlanLimits(PlanningMeter& meter) : meter_(meter) {}

    /// A level is about 2 kB of stack, so larger steps count as several.
    [[nodiscard]] Override<std::size_t> descend(std::size_t position, std::size_t levels = 1);
    std::size_t checked_height(const Expression& expression, std::size_t position) const;
    std::size_t checked_height(const Plan& plan, std::size_t position) const;
    /// Call for each plan of Query::shared, in order. Its height counts wherever it is read.
    void add_shared(const Plan& plan, std::size_t position);
    /// Views and WITH queries are bound again for each use, which could multiply without end.
    void count_expansion(std::size_t position);
    void charge_for_columns(std::size_t count) const;

private:
    PlanningMeter& meter_;
    std::vector<std::size_t> shared_heights_;
    std::size_t depth_ = 0;
    std::size_t expansions_ = 0;
};

}  // namespace sortie::engine
