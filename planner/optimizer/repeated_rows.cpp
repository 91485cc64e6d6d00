#include "planner/optimizer/repeated_rows.hpp"

#include "planner/plan/expression_parts.hpp"

namespace sortie::engine {
namespace {

bool ignores_repeats_of(const Plan& plan, std::size_t input, bool are_own_ignored) {
    if (any_own_expression(plan, is_volatile) || plan.as<Window>() || plan.as<RecursiveUnion>()) return false;
    if (const auto* aggregate = plan.as<Aggregate>()) {
        return std::ranges::all_of(aggregate->calls, [](const AggregateCall& call) {
            return call.distinct || properties_of(call.kind).ignores_repeats;
        });
    }
    if (const auto* limit = plan.as<Limit>())
        return limit->count && integer_value(*limit->count) == 1 && !limit->offset && limit->ties.empty();
    return are_own_ignored || plan.as<Unique>() ||
           (input == 1 && plan.as<Join>() && keeps_left_rows_only(plan.as<Join>()->kind));
}

void make_semi_join(Plan& plan) {
    Join& join = *plan.as<Join>();
    const auto is_unread = [&](const Plan& side) {
        return !overlaps(set_of(plan.output), set_of(side.output));
    };
    if (join.kind != JoinKind::kInner || !join.nearest.empty() || is_volatile(plan)) return;
    if (is_unread(plan.inputs[1])) {
        join.kind = JoinKind::kSemi;
    } else if (is_unread(plan.inputs[0]) && join.method == JoinMethod::kHashRight && join.keys.empty()) {
        std::swap(plan.inputs[0], plan.inputs[1]);
        join.kind = JoinKind::kSemi;
        join.method = JoinMethod::kHashLeft;
    }
}

void avoid_repeats_in(Plan& plan, bool are_ignored) {
    if (are_ignored && plan.as<Join>()) make_semi_join(plan);
    for (std::size_t i = 0; i < plan.inputs.size(); ++i)
        avoid_repeats_in(plan.inputs[i], ignores_repeats_of(plan, i, are_ignored));
}

}  // namespace

void avoid_repeated_rows(Plan& plan) { avoid_repeats_in(plan, false); }

}  // namespace sortie::engine
