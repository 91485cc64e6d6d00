#include "planner/physical/wish.hpp"

#include "planner/physical/ordering_rules.hpp"
#include "planner/plan/aggregate_order.hpp"

namespace sortie::engine {

std::optional<double> rows_read_by(const Limit& limit) {
    constexpr std::int64_t kUnknownRows = 100;
    if (!limit.count || is_null_constant(*limit.count)) return {};
    const auto rows_of = [](const Expression& count) {
        return is_null_constant(count)
                   ? 0
                   : static_cast<double>(integer_value(count).value_or(std::int64_t{kUnknownRows}));
    };
    return std::max(rows_of(*limit.count) + (limit.offset ? rows_of(*limit.offset) : 0), 1.0);
}

Wish wish_below(const Plan& plan, const Wish& wish) {
    if (plan.as<Filter>()) return {wish.order};
    if (const auto* limit = plan.as<Limit>()) return {{}, rows_read_by(*limit)};
    if (const auto* sort = plan.as<Sort>())
        return {sort->keys, starts_with(sort->keys, wish.order) ? wish.rows : std::nullopt};
    if (!plan.as<Project>()) return {};
    Wish below{order_below_project(plan, wish.order), wish.rows};
    // Rows that must all be sorted by something computed here will all be read.
    if (below.order.empty() && !wish.order.empty()) below.rows.reset();
    return below;
}

}  // namespace sortie::engine
