#include "planner/optimizer/disjunctions.hpp"

#include "planner/plan/fallibility.hpp"
#include "planner/plan/same_expression.hpp"

namespace sortie::engine {
namespace {

constexpr std::size_t kMostCommonParts = 16;   // each is sought in every branch
constexpr std::size_t kLargestImplied = 2000;  // in parts; each table may get a copy

/// A bound value that is cheap to repeat is put in its places, where an index or a join can see it.
void inline_let(Expression& condition) {
    constexpr std::size_t kMostValueParts = 6;
    constexpr std::size_t kMostParts = 100;
    const auto* let = condition.as<Let>();
    if (!let || count_parts(condition.args[0]) > kMostValueParts || count_parts(condition) > kMostParts ||
        has_subquery(condition) || is_volatile(condition.args[0]))
        return;
    inline_let(condition.args[1]);
    substitute(condition.args[1], {{let->id, condition.args[0]}});
    condition = Expression(std::move(condition.args[1]));
}

/// `NOT a <> b` becomes `a = b`, and `NOT (x OR y)` two conjuncts.
void push_negation(Expression& condition) {
    using enum Meaning;
    constexpr std::pair<Meaning, Meaning> kOpposites[] = {
        {kEqual, kNotEqual}, {kLess, kGreaterOrEqual}, {kGreater, kLessOrEqual}, {kIsNull, kIsNotNull}};
    if (meaning_of(condition) != kNot) return;
    Expression& negated = condition.args[0];
    if (negated.as<Or>()) {
        for (Expression& branch : negated.args) branch = negation_of(std::move(branch));
        condition = all_of(std::move(negated.args));
        return;
    }
    for (const Meaning meaning = meaning_of(negated); const auto& [first, second] : kOpposites) {
        if (meaning != first && meaning != second) continue;
        condition = predicate_call(meaning == first ? second : first, std::move(negated.args));
        return;
    }
}

/// `a = b OR a IS NULL AND b IS NULL` becomes `a IS NOT DISTINCT FROM b`, which can be a join's key.
void match_nulls(Expression& either) {
    const std::size_t first = meaning_of(either.args[0]) == Meaning::kEqual ? 0 : 1;
    const Expression& equal = either.args[first];
    const std::span<const Expression> tests = conjuncts_of(either.args[1 - first]);
    const auto is_tested = [&](const Expression& side) {
        return std::ranges::any_of(tests, [&](const Expression& test) {
            return meaning_of(test) == Meaning::kIsNull && plain_column(side) &&
                   plain_column(test.args[0]) == plain_column(side);
        });
    };
    if (either.args.size() == 2 && meaning_of(equal) == Meaning::kEqual && tests.size() == 2 &&
        std::ranges::all_of(equal.args, is_tested) &&
        plain_column(equal.args[0]) != plain_column(equal.args[1]))
        either = predicate_call(Meaning::kNotDistinct, equal.args);
}

/// Moves what all branches share to `common`. False if nothing is left of some branch, which is then true.
bool take_common_parts(std::vector<Expression>& branches, Conjuncts& common) {
    const auto is_in = [](const Expression& part) {
        return [&part](const Expression& other) { return same_expression(part, other); };
    };
    const std::span<const Expression> first = conjuncts_of(branches[0]);
    for (const Expression& part : first.first(std::min(first.size(), kMostCommonParts))) {
        const auto has_it = [&](const Expression& branch) {
            return std::ranges::any_of(conjuncts_of(branch), is_in(part));
        };
        // One that can fail may rely on those before it.
        const bool can_lead = !can_fail(part) || may_be_join_key(part);
        if (std::all_of(branches.begin() + 1, branches.end(), has_it) && can_lead && !is_volatile(part))
            common.push_back(part);
    }
    if (common.empty()) return true;
    for (Expression& branch : branches) {
        Conjuncts rest;
        split_conjuncts(std::move(branch), rest);
        for (const Expression& part : common) std::erase_if(rest, is_in(part));
        if (rest.empty()) return false;
        branch = all_of(std::move(rest));
    }
    return true;
}

/// `x = 1 OR x = 2` becomes `x IN (1, 2)`, which computes x once.
void list_constants(Expression& either) {
    const auto is_listable = [&](const Expression& branch) {
        return meaning_of(branch) == Meaning::kEqual && branch.args[1].as<Constant>() &&
               same_expression(branch.args[0], either.args[0].args[0]);
    };
    if (!std::ranges::all_of(either.args, is_listable) || is_volatile(either)) return;
    std::vector<Value> values;
    values.reserve(either.args.size());
    for (const Expression& branch : either.args) values.push_back(branch.args[1].as<Constant>()->value);
    either = in_constants(std::move(either.args[0].args[0]), std::move(values));
}

/// A condition that reads none of the `others`, and holds wherever this one does.
std::optional<Expression> weakened(const Expression& condition, const ColumnSet& others) {
    if (!condition.as<And>() && !condition.as<Or>()) {
        const ColumnSet read = columns_read(condition);
        const bool suits =
            !read.empty() && !overlaps(read, others) && !can_fail(condition) && !is_volatile(condition);
        return suits ? std::optional(condition) : std::nullopt;
    }
    std::vector<Expression> parts;
    for (const Expression& arg : condition.args) {
        std::optional<Expression> part = weakened(arg, others);
        if (part) parts.push_back(std::move(*part));
        if (!part && condition.as<Or>()) return {};
    }
    return condition.as<Or>() ? any_of(std::move(parts)) : join_conjuncts(std::move(parts));
}

}  // namespace

void factor_conjuncts(Expression condition, Conjuncts& parts) {
    inline_let(condition);
    push_negation(condition);
    if (condition.as<And>()) {
        for (Expression& part : condition.args) factor_conjuncts(std::move(part), parts);
        return;
    }
    Conjuncts common;
    const bool remains = !condition.as<Or>() || take_common_parts(condition.args, common);
    std::ranges::move(common, std::back_inserter(parts));
    if (remains && condition.as<Or>()) list_constants(condition);
    if (remains && condition.as<Or>()) match_nulls(condition);
    if (remains) split_conjuncts(std::move(condition), parts);
}

Conjuncts implied_filters(Conjuncts& conjuncts, const ColumnSet& own, const ColumnSet& joined) {
    Conjuncts implied;
    for (Expression& conjunct : conjuncts) {
        if (!conjunct.as<Or>() || count_parts(conjunct) > kLargestImplied ||
            !overlaps(columns_read(conjunct), own))
            continue;
        ColumnSet others = joined;
        for (const ColumnId id : own) others.erase(id);
        std::optional<Expression> filter = weakened(conjunct, others);
        if (!filter || !overlaps(columns_read(*filter), own)) continue;
        factor_conjuncts(std::move(*filter), implied);
        std::get<Or>(conjunct.node).has_implied_filters = true;
    }
    return implied;
}

}  // namespace sortie::engine
