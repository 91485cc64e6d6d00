#include "planner/optimizer/subquery_joins.hpp"

#include <algorithm>

#include "planner/optimizer/correlation.hpp"
#include "planner/optimizer/late_columns.hpp"
#include "planner/optimizer/row_matches.hpp"
#include "planner/optimizer/scalar_results.hpp"
#include "storage/catalog/table.hpp"
#include "types/positions.hpp"

namespace sortie::engine {
namespace {

// Each join deepens the plan, and so the stack of everything that walks it.
constexpr std::size_t kMostJoinsPerNode = 32;
constexpr std::size_t kNodesPerMatch = 4;
constexpr std::size_t kMostCopiedParts = 1024;

/// Drops what cannot change whether a plan has rows.
void strip_for_exists(Plan& plan) {
    const auto keeps_a_row = [](const Limit& limit) {
        return !limit.offset && limit.count &&
               (is_null_constant(*limit.count) || integer_value(*limit.count) > 0);
    };
    while (plan.as<Project>() || plan.as<Sort>() || plan.as<Unique>() ||
           (plan.as<Limit>() && keeps_a_row(*plan.as<Limit>()))) {
        remove_top(plan);
    }
}

bool is_sorted_on_request(const Plan& plan) {
    if (plan.as<Project>() || plan.as<Filter>() || plan.as<Limit>() || plan.as<Unique>())
        return is_sorted_on_request(plan.inputs[0]);
    return plan.as<Sort>() != nullptr;
}

/// Joins subqueries to one plan, whose rows are their outer rows.
class SubqueryJoiner {
public:
    SubqueryJoiner(Plan& rows, Query& query, const std::function<void(Plan&)>& rewrite)
        : rows_(rows), query_(query), rewrite_(rewrite) {}

    /// For a conjunct of WHERE: filters the rows by a semi or anti join, if it can.
    bool filter_by_join(const Expression& conjunct) {
        const bool is_negated = meaning_of(conjunct) == Meaning::kNot;
        const Expression& test = is_negated ? conjunct.args[0] : conjunct;
        const auto* subquery = test.as<Subquery>();
        if (!subquery || subquery->kind == Subquery::Kind::kScalar ||
            (is_negated && subquery->kind == Subquery::Kind::kAny))
            return false;
        std::optional<Lifted> lifted = lift_test(test);
        if (!lifted) return false;
        split_conjuncts(checked_test(test, *lifted), lifted->conditions.others);
        join(std::move(lifted->plan),
             {is_negated ? JoinKind::kAnti : JoinKind::kSemi, lifted->conditions.condition()});
        return true;
    }

    /// Replaces what subqueries it can by columns. `is_guarded` says that the expression is not
    /// evaluated for every row, so that nothing which might fail may be moved into a join.
    void replace_subqueries(Expression& expression, bool is_guarded = false) {
        if (const auto* subquery = expression.as<Subquery>()) {
            std::optional<Expression> replacement = subquery->kind == Subquery::Kind::kScalar
                                                        ? join_scalar(expression, is_guarded)
                                                        : join_mark(expression, is_guarded);
            if (replacement) expression = std::move(*replacement);
        } else if (auto* let = expression.as<Let>(); let && has_subquery(expression.args[1])) {
            replace_subqueries(expression.args[0], is_guarded);
            bound_.insert(let->id);
            replace_subqueries(expression.args[1], is_guarded);
        } else {
            for (Expression& arg : expression.args) {
                replace_subqueries(arg,
                                   is_guarded || (!expression.as<Call>() && &arg != expression.args.data()));
            }
        }
    }

    std::size_t joins() const { return joins_; }

private:
    struct Lifted {
        Plan plan;
        LiftedConditions conditions;
    };

    bool can_join(const Expression& subquery) const {
        const ColumnSet read = columns_read(subquery);
        return joins_ < kMostJoinsPerNode && overlaps(read, set_of(rows_.output)) &&
               !overlaps(read, bound_) && !is_volatile(subquery);
    }

    std::optional<Lifted> lift(Plan plan) {
        std::optional<LiftedConditions> conditions = lift_correlation(plan, set_of(rows_.output), query_);
        // A second copy of a subquery would bring the same column ids again.
        if (!conditions || overlaps(set_of(plan.output), set_of(rows_.output))) return {};
        return Lifted{std::move(plan), std::move(*conditions)};
    }

    std::optional<Lifted> lift_test(const Expression& test) {
        if (!can_join(test)) return {};
        Plan plan = *test.as<Subquery>()->plan;
        if (test.args.empty()) strip_for_exists(plan);
        delay_fallible_columns(plan, test.args.empty() ? std::vector<ColumnId>() : std::vector(plan.output),
                               query_);
        return lift(std::move(plan));
    }

    /// What an EXISTS or an ANY asks of each row that matches.
    static Expression checked_test(const Expression& test, const Lifted& lifted) {
        return lifted.conditions.errors.checked(test.args.empty() ? integer_constant(TypeId::kBoolean, 1)
                                                                  : test.args[0]);
    }

    void join(Plan right, Join how) {
        ++joins_;
        rewrite_(right);
        join_with(rows_, std::move(right), std::move(how));
    }

    std::optional<Expression> join_mark(const Expression& test, bool is_guarded) {
        std::optional<Lifted> lifted = lift_test(test);
        if (!lifted) return {};
        Join how{JoinKind::kMark, lifted->conditions.condition()};
        if (!test.args.empty()) how.mark_test = test.args[0];
        if (is_guarded && ((how.condition && can_fail(*how.condition)) ||
                           (how.mark_test && fails_on_outer_rows(*how.mark_test))))
            return {};
        if (lifted->conditions.errors.column()) how.mark_test = checked_test(test, *lifted);
        if (!how.condition && how.mark_test) {
            const std::optional<JoinKey> key =
                as_join_key(*how.mark_test, set_of(rows_.output), set_of(lifted->plan.output));
            if (key && !key->nulls_match) how = {.kind = JoinKind::kMark, .keys = {*key}, .null_aware = true};
        }
        join(std::move(lifted->plan), std::move(how));
        return reference_to(rows_.output.emplace_back(query_.add_column("mark", TypeId::kBoolean)), query_);
    }

    static bool fails_on_outer_rows(const Expression& test) {
        return can_fail(test.args.size() == 2 ? test.args[0] : test);
    }

    std::optional<Expression> join_scalar(const Expression& subquery, bool is_guarded) {
        if (!can_join(subquery)) return {};
        // The select list moves out, because for an outer row with no match it is computed from NULLs.
        Plan plan = *subquery.as<Subquery>()->plan;
        Expression value = reference_to(plan.output[0], query_);
        delay_fallible_columns(plan, std::vector(plan.output), query_);
        for (; plan.as<Project>() && !has_subquery(value); remove_top(plan)) {
            if (!is_shallow(value)) return {};
            const Substitutions definitions = definitions_of(plan);
            if (!fit_after_substitution({&value, 1}, definitions,
                                        count_parts(value) + count_parts(definitions) + kMostCopiedParts))
                return {};
            substitute(value, definitions);
        }
        if (has_subquery(value)) return {};

        const bool has_one_row = plan.as<Aggregate>() && plan.as<Aggregate>()->groups.empty();
        if (has_one_row && overlaps(columns_read(plan), set_of(rows_.output))) return {};
        std::optional<Lifted> lifted = lift(has_one_row ? std::move(plan.inputs[0]) : Plan(plan));
        if (!lifted && plan.as<Limit>())
            return join_first_match(std::move(plan), std::move(value), is_guarded);
        if (!lifted || !can_match_by(lifted->conditions, is_guarded)) return {};

        if (has_one_row) {
            plan.inputs[0] = std::move(lifted->plan);
        } else {
            plan = std::move(lifted->plan);
            value = pick_only_row(std::move(value), plan, query_);
        }
        if (overlaps(set_of(plan.output), set_of(rows_.output))) return {};
        lifted->conditions.errors.gather(plan, query_);
        value = lifted->conditions.errors.checked(std::move(value));
        if (!lifted->conditions.others.empty()) {
            if (is_sorted_on_request(plan.inputs[0])) return {};
            RowMatches matches = match(std::move(plan.inputs[0]), lifted->conditions);
            matches.aggregate(std::move(plan));
            return value;
        }
        group_by_keys(plan, lifted->conditions);
        count_missing_groups_as_zero(value, plan, query_);
        join(std::move(plan), {JoinKind::kLeft, lifted->conditions.condition()});
        return value;
    }

    static bool can_match_by(const LiftedConditions& conditions, bool is_guarded) {
        return !conditions.keys.empty() && !(is_guarded && can_fail(*conditions.condition()));
    }

    RowMatches match(Plan inner, const LiftedConditions& conditions) {
        joins_ += kNodesPerMatch;
        rewrite_(inner);
        return {rows_, std::move(inner), *conditions.condition(), query_};
    }

    /// For ORDER BY ... LIMIT 1, such as the latest earlier row of the same key.
    std::optional<Expression> join_first_match(Plan plan, Expression value, bool is_guarded) {
        if (!is_first_row_only(*plan.as<Limit>()) || !plan.inputs[0].as<Sort>()) return {};
        Ordering order = plan.inputs[0].as<Sort>()->keys;
        std::optional<Lifted> lifted = lift(std::move(plan.inputs[0].inputs[0]));
        if (!lifted || !can_match_by(lifted->conditions, is_guarded) || has_index_on_key(*lifted)) return {};
        const RowErrors& errors = lifted->conditions.errors;
        if (errors.column()) order.insert(order.begin(), {*errors.column(), {}});
        return match(std::move(lifted->plan), lifted->conditions)
            .keep_first(order, errors.checked(std::move(value)));
    }

    /// Then running the subquery for each row reads only that row's matches too, and may stop at the first.
    static bool has_index_on_key(const Lifted& lifted) {
        const Plan* plan = &lifted.plan;
        while (plan->as<Project>() || plan->as<Filter>()) plan = plan->inputs.data();
        const auto* scan = plan->as<Scan>();
        return scan && std::ranges::any_of(scan->table->indexes, [&](const Index& index) {
                   const std::optional<ColumnId> column =
                       column_of_field(plan->output, scan->fields, index.keys[0].column);
                   return column && contains(lifted.conditions.key_columns(), *column);
               });
    }

    Plan& rows_;
    Query& query_;
    const std::function<void(Plan&)>& rewrite_;
    ColumnSet bound_;
    std::size_t joins_ = 0;
};

/// Returns how many joins it made.
std::size_t join_filter_subqueries(Plan& plan, Query& query, const std::function<void(Plan&)>& rewrite) {
    Conjuncts conjuncts;
    split_conjuncts(std::move(plan.as<Filter>()->condition), conjuncts);
    remove_top(plan);
    // The plain conjuncts go first, unless one that might fail relies on a subquery before it.
    Conjuncts plain;
    Conjuncts later;
    for (Expression& conjunct : conjuncts) {
        const bool goes_first = !has_subquery(conjunct) && (later.empty() || !can_fail(conjunct));
        (goes_first ? plain : later).push_back(std::move(conjunct));
    }
    filter_by(plan, std::move(plain));

    SubqueryJoiner joiner(plan, query, rewrite);
    Conjuncts remaining;
    for (Expression& conjunct : later) {
        if (joiner.filter_by_join(conjunct)) continue;
        joiner.replace_subqueries(conjunct);
        remaining.push_back(std::move(conjunct));
    }
    filter_by(plan, std::move(remaining));
    return joiner.joins();
}

/// Apart from the recursion below, whose frames must stay small.
[[gnu::noinline]] void join_own_subqueries(Plan& plan, Query& query,
                                           const std::function<void(Plan&)>& rewrite) {
    bool has_subqueries = false;
    for_each_expression(std::as_const(plan),
                        [&](const Expression& expression) { has_subqueries |= has_subquery(expression); });
    if (!has_subqueries || !(plan.as<Project>() || plan.as<Filter>())) return;

    // A hash join that spills loses the order of its rows, so they are numbered and put back in it.
    const std::vector<ColumnId> output = plan.output;
    Plan untouched = is_sorted_on_request(plan.inputs[0]) ? plan : Plan();
    std::optional<ColumnId> row_number;
    if (!untouched.inputs.empty()) row_number = number_rows(plan.inputs[0], query);
    std::size_t joins = 0;
    Plan* joined = &plan;
    if (auto* project = plan.as<Project>()) {
        joined = plan.inputs.data();
        SubqueryJoiner joiner(*joined, query, rewrite);
        for (Expression& expression : project->expressions) joiner.replace_subqueries(expression);
        joins = joiner.joins();
    } else {
        joins = join_filter_subqueries(plan, query, rewrite);
    }
    if (row_number && joins == 0) {
        plan = std::move(untouched);
    } else if (row_number) {
        put_above(*joined, Sort{{{*row_number, {}}}});
    }
    project_to(plan, output, query);
}

}  // namespace

void turn_subqueries_into_joins(Plan& plan, Query& query, const std::function<void(Plan&)>& rewrite) {
    for (Plan& input : plan.inputs) turn_subqueries_into_joins(input, query, rewrite);
    join_own_subqueries(plan, query, rewrite);
}

}  // namespace sortie::engine
