#include "planner/binder/plan_limits.hpp"

#include <algorithm>

#include "planner/parser/parser.hpp"
#include "planner/plan/traversal.hpp"
#include "types/failure.hpp"

namespace sortie::engine {
namespace {

/// Of a plan with its expressions, once views and WITH queries are filled in.
constexpr std::size_t kMaxPlanHeight = 250;
constexpr std::size_t kMaxExpansions = 10'000;

std::size_t within_height_limit(std::size_t height, std::size_t position) {
    if (height > kMaxPlanHeight)
        fail_at(position, sqlstate::kStatementTooComplex, "the query's plan is more than {} levels deep",
                kMaxPlanHeight);
    return height;
}

}  // namespace

Override<std::size_t> PlanLimits::descend(std::size_t position, std::size_t levels) {
    if (depth_ > kMaxNesting)
        fail_at(position, sqlstate::kStatementTooComplex, "statement is nested more than {} levels deep",
                kMaxNesting);
    return {depth_, depth_ + levels};
}

std::size_t PlanLimits::checked_height(const Expression& expression, std::size_t position) const {
    std::size_t below =
        expression.as<Subquery>() ? checked_height(*expression.as<Subquery>()->plan, position) + 1 : 0;
    for (const Expression& arg : expression.args) below = std::max(below, checked_height(arg, position));
    return within_height_limit(below + 1, position);
}

std::size_t PlanLimits::checked_height(const Plan& plan, std::size_t position) const {
    std::size_t below = plan.as<SharedScan>() ? shared_heights_[plan.as<SharedScan>()->index] : 0;
    for (const Plan& input : plan.inputs) below = std::max(below, checked_height(input, position));
    for_each_expression(
        plan, [&](const Expression& own) { below = std::max(below, checked_height(own, position)); });
    return within_height_limit(below + 1, position);
}

void PlanLimits::add_shared(const Plan& plan, std::size_t position) {
    shared_heights_.push_back(checked_height(plan, position));
}

void PlanLimits::count_expansion(std::size_t position) {
    if (++expansions_ > kMaxExpansions) {
        fail_at(position, sqlstate::kStatementTooComplex,
                "the statement reads views and WITH queries more than {} times", kMaxExpansions);
    }
}

void PlanLimits::charge_for_columns(std::size_t count) const {
    // Its name and type, the estimates of it, its place in a few outputs, and an expression that passes it
    // on.
    constexpr std::size_t kBytesPerColumn = 2 * sizeof(ColumnInfo) + 64 + sizeof(Expression);
    meter_.charge(count * kBytesPerColumn);
}

}  // namespace sortie::engine
