// A subquery is first *detached*, so that it reads no outer column, and then joined to the outer rows.
//
// A join works on every row, whereas a CASE, AND, OR or COALESCE may keep some rows from its subquery, and so
// from an error. The conditions under which the subquery is reached are its *guards*. Whatever can fail goes
// into the join under them.

#include "planner/optimizer/subquery_joiner.hpp"

#include "planner/optimizer/carried_tests.hpp"
#include "planner/optimizer/dependent_join.hpp"
#include "planner/optimizer/late_columns.hpp"
#include "planner/optimizer/row_membership.hpp"
#include "planner/optimizer/scalar_results.hpp"
#include "planner/optimizer/subquery_shapes.hpp"
#include "planner/plan/fallibility.hpp"
#include "planner/plan/renaming.hpp"

namespace sortie::engine {
namespace {

// Each join deepens the plan, and so the stack of everything that walks it.
constexpr std::size_t kMostNodesAdded = 32;
constexpr std::size_t kNodesPerDomain = 4;
constexpr std::size_t kMostCopiedParts = 1024;
constexpr double kFewCandidates = 8;  // for each row; testing so many is quicker than more joins

/// What must be true of an argument for those after it to be evaluated.
Expression passed_over(const Expression& parent, const Expression& arg) {
    if (parent.as<Coalesce>()) return predicate_call(Meaning::kIsNull, {arg});
    return negation_of(is_true(parent.as<And>() ? negation_of(arg) : arg));
}

}  // namespace

bool SubqueryJoiner::filter_by_join(const Expression& conjunct) {
    const bool is_negated = meaning_of(conjunct) == Meaning::kNot;
    const Expression& test = is_negated ? conjunct.args[0] : conjunct;
    const auto* subquery = test.as<Subquery>();
    if (!subquery || subquery->kind == Subquery::Kind::kScalar ||
        (is_negated && subquery->kind == Subquery::Kind::kAny))
        return false;
    std::optional<Detached> inner = exists_in_any_arm(test) ? std::nullopt : detach_test(test);
    if (!inner) return false;
    LiftedConditions& conditions = inner->conditions;
    split_conjuncts(conditions.errors.checked(inner->test.value_or(integer_constant(TypeId::kBoolean, 1))),
                    conditions.others);
    join(std::move(inner->plan), {is_negated ? JoinKind::kAnti : JoinKind::kSemi, conditions.condition()});
    return true;
}

void SubqueryJoiner::replace_subqueries(Expression& expression, bool is_condition) {
    if (nodes_ >= kMostNodesAdded || !has_varying_subquery(expression)) return;
    if (std::optional<Expression> arms = exists_in_any_arm(expression)) expression = std::move(*arms);
    if (expression.as<Let>()) return replace_in_let(expression, is_condition);
    const auto* subquery = expression.as<Subquery>();
    if (subquery == nullptr) return replace_in_arguments(expression, is_condition);
    std::optional<Expression> replacement = subquery->kind == Subquery::Kind::kScalar
                                                ? join_scalar(expression)
                                                : join_mark(expression, is_condition);
    if (replacement) expression = std::move(*replacement);
}

void SubqueryJoiner::replace_in_arguments(Expression& expression, bool is_condition) {
    const bool is_case = expression.as<Case>() != nullptr;
    const bool is_logic = expression.as<And>() || expression.as<Or>();
    const auto depth = std::ssize(guards_);
    const bool had_all_guards = has_all_guards_;
    std::vector<Expression>& args = expression.args;
    std::size_t guard_parts = 0;
    for (const Expression& own : guards_) guard_parts += count_parts(own);
    for (std::size_t i = 0; i < args.size(); ++i) {
        const bool is_when = is_case && i % 2 == 0 && i + 1 < args.size();
        replace_subqueries(args[i], is_when || (is_condition && is_logic));
        if (!is_logic && !is_when && !expression.as<Coalesce>()) continue;
        // A guard is evaluated a second time, which must be cheap and give the same answer.
        guard_parts += count_parts(args[i]);
        has_all_guards_ = has_all_guards_ && guard_parts <= kMostCopiedParts && !is_volatile(args[i]) &&
                          !has_varying_subquery(args[i]);
        if (!has_all_guards_) continue;
        Expression passed = passed_over(expression, args[i]);
        if (is_when) {
            guards_.push_back(is_true(args[i]));
            replace_subqueries(args[++i], false);
            guards_.pop_back();
        }
        guards_.push_back(std::move(passed));
    }
    guards_.erase(guards_.begin() + depth, guards_.end());
    has_all_guards_ = had_all_guards;
}

/// The bound value becomes a column of the rows, which a join can read.
void SubqueryJoiner::replace_in_let(Expression& let, bool is_condition) {
    replace_subqueries(let.args[0], false);
    if (!has_varying_subquery(let.args[1]) || !has_all_guards_) return;
    ++nodes_;
    const ColumnId column = add_computed_column(rows_, only_if(guards_, std::move(let.args[0])), query_);
    rename_columns(let.args[1], {{let.as<Let>()->id, column}});
    let = Expression(std::move(let.args[1]));
    replace_subqueries(let, is_condition);
}

ColumnSet SubqueryJoiner::outer_columns_in(const Plan& subquery) const {
    return intersection_of(outer_columns(subquery), set_of(rows_.output));
}

bool SubqueryJoiner::can_use_domain(const Plan& subquery) const {
    const ColumnSet outer = outer_columns_in(subquery);
    return !outer.empty() && has_all_guards_ && can_run_for_all(subquery, outer) &&
           planner_.can_read_again(rows_);
}

bool SubqueryJoiner::should_join(const Expression& subquery, bool is_as_of) {
    if (nodes_ >= kMostNodesAdded || subquery.as<Subquery>()->is_simplified || is_volatile(subquery) ||
        !overlaps(columns_read(subquery), set_of(rows_.output)))
        return false;
    estimator_.look_closer();
    estimator_.estimate_tree(rows_);
    return outer_columns_in(*subquery.as<Subquery>()->plan).empty() ||
           !planner_.is_cheaper_for_each_row(subquery, rows_, is_as_of);
}

std::optional<SubqueryJoiner::Detached> SubqueryJoiner::detach_by_lifting(Plan plan, bool may_decline) {
    const bool has_choice = may_decline && can_use_domain(plan);
    std::optional<LiftedConditions> conditions = lift_correlation(plan, set_of(rows_.output), query_);
    if (!conditions) return {};
    // A subquery in the condition would run for each pair of rows, and an OR of keys needs an inner join.
    const auto is_unfit = [&](const Expression& other) {
        return has_varying_subquery(other) ||
               (conditions->keys.empty() &&
                !alternative_keys(other, set_of(rows_.output), set_of(plan.output)).empty());
    };
    if (std::ranges::any_of(conditions->others, is_unfit)) return {};
    if (const auto all = conditions->condition(); !has_all_guards_ && all && can_fail(*all)) return {};
    if (has_choice && multiplies_rows(plan, estimator_)) return {};

    for (JoinKey& key : conditions->keys) guard(key.left, {});
    for (Expression& other : conditions->others) {
        if (can_fail(other)) other = only_if(guards_, std::move(other));
    }
    if (conditions->keys.empty() && !conditions->others.empty() && !guards_.empty()) {
        // As a key, the guards spare the rows that they exclude from being paired with every other.
        const ColumnId always = add_computed_column(plan, integer_constant(TypeId::kBoolean, 1), query_);
        conditions->keys.push_back({all_of(guards_), reference_to(always, query_)});
    }
    return Detached{std::move(plan), std::move(*conditions), {}};
}

std::optional<SubqueryJoiner::Detached> SubqueryJoiner::detach_by_domain(Plan plan) {
    if (!can_use_domain(plan)) return {};
    nodes_ += kNodesPerDomain;
    const Domain domain(rows_, outer_columns_in(plan), guards_, query_, estimator_);
    const std::vector<ColumnId> values = run_for_all(plan, domain, query_);
    Detached detached{std::move(plan), {}, {}};
    for (std::size_t i = 0; i < values.size(); ++i)
        detached.conditions.keys.push_back(
            {reference_to(domain.columns()[i], query_), reference_to(values[i], query_), true});
    return detached;
}

std::optional<SubqueryJoiner::Detached> SubqueryJoiner::detach_test(const Expression& test) {
    if ((!has_all_guards_ && !test.args.empty() && can_fail(test.args[0])) || !should_join(test)) return {};
    // Another copy of the subquery may have brought its ids already.
    Plan plan = *test.as<Subquery>()->plan;
    const Renaming renaming = renew_columns(plan, query_);
    std::optional<Expression> each = test.args.empty() ? std::nullopt : std::optional(test.args[0]);
    if (each) rename_columns(*each, renaming);
    if (each) guard(*each, set_of(plan.output));
    if (!each) strip_for_exists(plan);
    delay_fallible_columns(plan, each ? std::vector(plan.output) : std::vector<ColumnId>(), query_);
    std::optional<Detached> detached = detach_by_lifting(plan);
    if (!detached) detached = detach_by_domain(std::move(plan));
    if (detached) detached->test = std::move(each);
    return detached;
}

/// A join evaluates it for every row, but it must fail for none that the guards keep from it.
void SubqueryJoiner::guard(Expression& expression, const ColumnSet& inner) const {
    if (guards_.empty() || !can_fail(expression)) return;
    const Meaning meaning = meaning_of(expression);
    const bool can_be_key =
        meaning == Meaning::kEqual || meaning == Meaning::kNotDistinct || expression.as<And>();
    if (can_be_key && overlaps(columns_read(expression), inner)) {
        for (Expression& arg : expression.args) guard(arg, inner);
    } else if (inner.empty() || !std::ranges::includes(inner, columns_read(expression))) {
        expression = only_if(guards_, std::move(expression));
    }
}

void SubqueryJoiner::join(Plan right, Join how) {
    ++nodes_;
    if (how.condition) {
        Conjuncts known;
        find_known_tests(rows_, known);
        filter_by(right, carry_tests(known, conjuncts_of(*how.condition), set_of(right.output)));
    }
    planner_.rewrite(right);
    join_with(rows_, std::move(right), std::move(how));
}

std::optional<Expression> SubqueryJoiner::join_mark(const Expression& test, bool is_condition) {
    std::optional<Detached> inner = detach_test(test);
    if (!inner) return {};
    auto& [plan, conditions, each, nearest] = *inner;
    std::vector<JoinKey> fields;
    for (const Expression& part :
         each && !conditions.errors.column() ? conjuncts_of(*each) : std::span<const Expression>()) {
        const std::optional<JoinKey> key = as_join_key(part, set_of(rows_.output), set_of(plan.output));
        if (key && !key->nulls_match) fields.push_back(*key);
    }
    const bool is_in = !fields.empty() && fields.size() == conjuncts_of(*each).size();
    if (is_in && is_condition) split_conjuncts(*std::exchange(each, std::nullopt), conditions.others);

    Join how{JoinKind::kMark, conditions.condition()};
    if (is_in && each && !how.condition && fields.size() == 1) {
        how = {.kind = JoinKind::kMark, .keys = fields, .null_aware = true};
    } else if (each || conditions.errors.column()) {
        how.mark_test = conditions.errors.checked(each.value_or(integer_constant(TypeId::kBoolean, 1)));
    }
    const bool reads_only_rows = std::ranges::includes(set_of(rows_.output), columns_read(test));
    if (how.mark_test && is_in && conditions.others.empty() && reads_only_rows && !has_subquery(*each) &&
        planner_.can_read_again(rows_) && planner_.can_read_again(plan)) {
        estimator_.estimate_tree(plan);
        if (estimator_.matches_of(how, set_of(rows_.output), plan).candidates > kFewCandidates) {
            nodes_ += kNodesPerDomain;
            planner_.rewrite(plan);
            return join_row_membership(rows_, std::move(plan), std::move(fields), conditions.keys, query_,
                                       estimator_);
        }
    }
    join(std::move(plan), std::move(how));
    return reference_to(rows_.output.emplace_back(query_.add_column("mark", TypeId::kBoolean)), query_);
}

std::optional<Expression> SubqueryJoiner::join_scalar(const Expression& subquery) {
    if (auto nearest = join_rows_of(subquery, JoinKind::kLeft, true)) return std::move(nearest->front());
    if (!should_join(subquery)) return {};
    Plan plan = *subquery.as<Subquery>()->plan;
    renew_columns(plan, query_);
    if (std::optional<Expression> value = join_lifted_scalar(plan)) return value;

    Expression value = reference_to(plan.output[0], query_);
    const bool needs_check = !has_at_most_one_row(plan);
    std::optional<Detached> inner = detach_by_domain(std::move(plan));
    if (!inner) return {};
    if (needs_check) {
        value = pick_only_row(std::move(value), inner->plan, query_);
        group_by_keys(inner->plan, inner->conditions);
    }
    join(std::move(inner->plan), {JoinKind::kLeft, inner->conditions.condition()});
    return value;
}

std::optional<Expression> SubqueryJoiner::join_lifted_scalar(Plan plan) {
    // The select list moves out, because for an outer row with no match it is computed from NULLs.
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
    const bool has_one_row = plan.as<Aggregate>() && plan.as<Aggregate>()->groups.empty();
    if (has_subquery(value) || (has_one_row && overlaps(columns_read(plan), set_of(rows_.output)))) return {};
    std::optional<Detached> inner = detach_by_lifting(has_one_row ? plan.inputs[0] : plan);
    if (!inner || inner->conditions.keys.empty() || !inner->conditions.others.empty()) return {};

    if (has_one_row) {
        plan.inputs[0] = std::move(inner->plan);
    } else {
        plan = std::move(inner->plan);
        value = pick_only_row(std::move(value), plan, query_);
    }
    inner->conditions.errors.gather(plan, query_);
    value = inner->conditions.errors.checked(std::move(value));
    group_by_keys(plan, inner->conditions);
    substitute(value, results_of_missing_groups(plan, query_));
    join(std::move(plan), {JoinKind::kLeft, inner->conditions.condition()});
    return value;
}

}  // namespace sortie::engine
