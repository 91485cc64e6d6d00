#include "planner/optimizer/late_columns.hpp"

#include <algorithm>

#include "planner/plan/fallibility.hpp"
#include "types/positions.hpp"

namespace sortie::engine {
namespace {

/// What the nodes above a plan want of it.
struct Need {
    ColumnSet for_some_rows;
    /// A part of the others.
    ColumnSet for_all_rows;
};

bool has_fallible_column(const Plan& plan) {
    return (plan.as<Project>() &&
            std::ranges::any_of(plan.as<Project>()->expressions, can_fail_for_some_rows)) ||
           std::ranges::any_of(plan.inputs, has_fallible_column);
}

bool is_plain_subquery(const Plan& plan) {
    if (plan.as<Project>() || plan.as<Filter>()) return is_plain_subquery(plan.inputs[0]);
    return plan.as<Join>() || plan.inputs.empty();
}

void add_unguarded_columns(const Expression& expression, ColumnSet& columns) {
    if (expression.as<ColumnRef>() || expression.as<Subquery>())
        return columns.merge(columns_read(expression));
    const bool needs_all = expression.as<Call>() || expression.as<Let>();
    for (const Expression& arg : expression.args) {
        add_unguarded_columns(arg, columns);
        if (!needs_all) return;
    }
}

/// A subquery's plan reads columns by their ids, so no expression can stand in for them.
ColumnSet read_by_subqueries(const Plan& plan) {
    ColumnSet columns;
    for_each_subquery(plan, [&](const Plan& subquery) { columns.merge(outer_columns(subquery)); });
    return columns;
}

bool may_be_padded(const Join& join, std::size_t side) {
    return join.kind == JoinKind::kFull || join.kind == (side == 0 ? JoinKind::kRight : JoinKind::kLeft);
}

/// Each definition may be copied once, and small ones more often.
bool is_modest_to_merge(std::span<const Expression> expressions, const Substitutions& definitions) {
    constexpr std::size_t kSpareParts = 1024;
    constexpr std::size_t kMostGrowth = 4;
    std::size_t most_parts = kSpareParts + count_parts(definitions);
    for (const Expression& expression : expressions) most_parts += kMostGrowth * count_parts(expression);
    return fit_after_substitution(expressions, definitions, most_parts);
}

class ColumnDelayer {
public:
    explicit ColumnDelayer(const Query& query) : query_(query) {}

    /// Returns the definitions of the wanted columns that the plan no longer has. It has what they read.
    Substitutions delay(Plan& plan, const Need& need) {
        Substitutions delayed;
        if (plan.as<Project>()) {
            delayed = delay_in_project(plan, need);
        } else if (plan.as<Filter>() || plan.as<Join>()) {
            delayed = pass_on(plan, need);
        } else if (!plan.inputs.empty()) {
            complete_inputs(plan, need);
        }
        compute_now(plan, delayed, [&](ColumnId id) { return need.for_all_rows.contains(id); });
        return delayed;
    }

private:
    Substitutions delay_in_project(Plan& plan, const Need& need) {
        std::vector<Expression> expressions = std::exchange(plan.as<Project>()->expressions, {});
        const std::vector<ColumnId> output = plan.output;
        const bool is_plain = is_plain_subquery(plan);
        const auto must_stay = [&](std::size_t i) {
            return !is_plain || need.for_all_rows.contains(output[i]) || has_subquery(expressions[i]) ||
                   is_volatile(expressions[i]);
        };
        Need below;
        for (std::size_t i = 0; i < output.size(); ++i) {
            if (!need.for_some_rows.contains(output[i])) continue;
            below.for_some_rows.merge(columns_read(expressions[i]));
            if (must_stay(i)) add_unguarded_columns(expressions[i], below.for_all_rows);
            if (has_subquery(expressions[i])) below.for_all_rows.merge(columns_read(expressions[i]));
        }
        Substitutions definitions = delay(plan.inputs[0], below);
        if (!is_modest_to_merge(expressions, definitions))
            compute_now(plan.inputs[0], definitions, [](ColumnId) { return true; });

        Substitutions delayed;
        plan.output.clear();
        for (std::size_t i = 0; i < output.size(); ++i) {
            if (!need.for_some_rows.contains(output[i])) continue;
            substitute(expressions[i], definitions);
            if (!must_stay(i) && can_fail_for_some_rows(expressions[i]) && is_shallow(expressions[i])) {
                delayed.emplace(output[i], std::move(expressions[i]));
            } else {
                plan.output.push_back(output[i]);
                plan.as<Project>()->expressions.push_back(std::move(expressions[i]));
            }
        }
        for (const auto& entry : delayed) pass_through(plan, columns_read(entry.second), query_);
        return delayed;
    }

    /// For the nodes that drop rows.
    Substitutions pass_on(Plan& plan, const Need& need) {
        Need below{need.for_some_rows, read_by_subqueries(plan)};
        below.for_some_rows.merge(columns_read(plan));
        const auto* join = plan.as<Join>();
        Substitutions delayed;
        plan.output.clear();
        for (std::size_t side = 0; side < plan.inputs.size(); ++side) {
            Plan& input = plan.inputs[side];
            Substitutions own = delay(input, below);
            if (join && may_be_padded(*join, side)) {
                const ColumnSet padded = set_of(input.output);
                compute_now(input, own, [&](ColumnId id) { return !is_null_with(own[id], padded); });
            }
            for_each_expression(plan, [&](Expression& condition) {
                if (!is_modest_to_merge({&condition, 1}, own))
                    compute_now(input, own, [](ColumnId) { return true; });
                substitute(condition, own);
            });
            if (side == 1 && keeps_left_rows_only(join->kind)) continue;
            plan.output.insert(plan.output.end(), input.output.begin(), input.output.end());
            delayed.merge(own);
        }
        return delayed;
    }

    /// For the nodes that need all their rows whole.
    void complete_inputs(Plan& plan, const Need& need) {
        if (is_union(plan)) {
            for (Plan& input : plan.inputs) {
                const std::vector<ColumnId> columns = input.output;
                delay_fallible_columns(input, columns, query_);
                project_to(input, columns, query_);
            }
            return;
        }
        ColumnSet columns = columns_read(plan);
        if (!plan.as<Aggregate>()) columns.insert(need.for_some_rows.begin(), need.for_some_rows.end());
        delay(plan.inputs[0], {columns, columns});
        if (!plan.as<Aggregate>()) follow_input(plan);
    }

    template <class Test>
    void compute_now(Plan& plan, Substitutions& delayed, const Test& test) const {
        std::vector<ColumnId> columns = plan.output;
        const std::size_t first = columns.size();
        for (const auto& entry : delayed) {
            if (test(entry.first)) columns.push_back(entry.first);
        }
        project_to(plan, columns, query_);
        for (std::size_t i = first; i < columns.size(); ++i)
            plan.as<Project>()->expressions[i] = std::move(delayed.extract(columns[i]).mapped());
    }

    const Query& query_;
};

}  // namespace

void delay_fallible_columns(Plan& plan, std::span<const ColumnId> columns, const Query& query) {
    if (!std::ranges::any_of(plan.inputs, has_fallible_column)) return;
    ColumnDelayer(query).delay(plan, {set_of(columns), set_of(columns)});
}

}  // namespace sortie::engine
