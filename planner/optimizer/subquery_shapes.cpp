#include "planner/optimizer/subquery_shapes.hpp"

namespace sortie::engine {

void strip_for_exists(Plan& plan) {
    const auto keeps_a_row = [](const Limit& limit) {
        return !limit.offset && limit.count &&
               (is_null_constant(*limit.count) || integer_value(*limit.count) > 0);
    };
    while (plan.as<Project>() || plan.as<Sort>() || plan.as<Unique>() ||
           (plan.as<Aggregate>() && !plan.as<Aggregate>()->groups.empty()) ||
           (plan.as<Limit>() && keeps_a_row(*plan.as<Limit>()))) {
        remove_top(plan);
    }
}

std::optional<Expression> exists_in_any_arm(const Expression& test) {
    constexpr std::size_t kMostArms = 8;
    const auto* subquery = test.as<Subquery>();
    if (!subquery || subquery->kind != Subquery::Kind::kExists || subquery->is_simplified ||
        !has_node<Append>(*subquery->plan))
        return {};
    Plan all = *subquery->plan;
    strip_for_exists(all);
    if (!all.as<Append>() || all.inputs.size() > kMostArms || columns_read(test).empty() || is_volatile(test))
        return {};
    std::vector<Expression> tests;
    tests.reserve(all.inputs.size());
    for (Plan& arm : all.inputs)
        tests.push_back(
            {test.type, Subquery{Subquery::Kind::kExists, std::make_shared<Plan>(std::move(arm))}});
    return any_of(std::move(tests));
}

bool has_at_most_one_row(const Plan& plan) {
    if (plan.as<Project>() || plan.as<Filter>() || plan.as<Sort>())
        return has_at_most_one_row(plan.inputs[0]);
    if (const auto* limit = plan.as<Limit>())
        return limit->count && integer_value(*limit->count) == 1 && limit->ties.empty();
    return plan.as<Aggregate>() && plan.as<Aggregate>()->groups.empty();
}

bool multiplies_rows(Plan& plan, Estimator& estimator) {
    constexpr double kMostGrowth = 4;
    if (!has_node<Join>(plan)) return false;
    estimator.estimate_tree(plan);
    double read = 0;
    double joined = 0;
    any_node(plan, [&](const Plan& node) {
        if (node.inputs.empty()) read += node.estimate.rows;
        if (node.as<Aggregate>()) joined = std::max(joined, node.inputs[0].estimate.rows);
        return false;
    });
    return std::max(joined, plan.estimate.rows) > read * kMostGrowth;
}

}  // namespace sortie::engine
