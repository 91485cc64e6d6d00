#include "planner/plan/conditions.hpp"

#include <utility>

#include "planner/plan/fallibility.hpp"

namespace sortie::engine {
namespace {

bool is_comparison(Meaning meaning) {
    using enum Meaning;
    return meaning == kEqual || meaning == kNotEqual || meaning == kLess || meaning == kLessOrEqual ||
           meaning == kGreater || meaning == kGreaterOrEqual || meaning == kNotDistinct;
}

Meaning mirrored(Meaning meaning) {
    switch (meaning) {
        case Meaning::kLess: return Meaning::kGreater;
        case Meaning::kLessOrEqual: return Meaning::kGreaterOrEqual;
        case Meaning::kGreater: return Meaning::kLess;
        case Meaning::kGreaterOrEqual: return Meaning::kLessOrEqual;
        default: return meaning;
    }
}

/// Which argument of a comparison reads only `left`, if the other reads only `right`.
std::optional<std::size_t> left_argument(const Expression& comparison, const ColumnSet& left,
                                         const ColumnSet& right) {
    const auto reads_only = [](const Expression& side, const ColumnSet& own, const ColumnSet& other) {
        const ColumnSet read = columns_read(side);
        return overlaps(read, own) && !overlaps(read, other);
    };
    for (const std::size_t side : {0U, 1U}) {
        if (reads_only(comparison.args[side], left, right) &&
            reads_only(comparison.args[1 - side], right, left))
            return is_volatile(comparison) ? std::nullopt : std::optional(side);
    }
    return {};
}

}  // namespace

Expression all_of(std::vector<Expression> conditions) { return *join_conjuncts(std::move(conditions)); }

Expression any_of(std::vector<Expression> conditions) {
    return conditions.size() == 1 ? std::move(conditions[0])
                                  : Expression{TypeId::kBoolean, Or{}, std::move(conditions)};
}

Expression negation_of(Expression condition) {
    if (meaning_of(condition) == Meaning::kNot) return std::move(condition.args[0]);
    return predicate_call(Meaning::kNot, list_of(std::move(condition)));
}

void split_conjuncts(Expression condition, Conjuncts& parts) {
    if (condition.as<And>()) {
        for (Expression& part : condition.args) split_conjuncts(std::move(part), parts);
    } else if (integer_value(condition) != 1) {
        parts.push_back(std::move(condition));
    }
}

Conjuncts take_conjuncts(std::optional<Expression>& condition) {
    Conjuncts parts;
    if (condition) split_conjuncts(*std::exchange(condition, std::nullopt), parts);
    return parts;
}

std::optional<Expression> join_conjuncts(Conjuncts parts) {
    if (parts.empty()) return {};
    if (parts.size() == 1) return std::move(parts[0]);
    return Expression{TypeId::kBoolean, And{}, std::move(parts)};
}

std::optional<Comparison> as_comparison(const Expression& expression, const ColumnSet& columns) {
    const Meaning meaning = meaning_of(expression);
    if (!is_comparison(meaning)) return {};
    for (const std::size_t side : {0U, 1U}) {
        const std::optional<ColumnId> column = plain_column(expression.args[side]);
        const Expression& value = expression.args[1 - side];
        if (!column || !columns.contains(*column) || overlaps(columns_read(value), columns) ||
            is_volatile(value))
            continue;
        return Comparison{*column, side == 0 ? meaning : mirrored(meaning), &value};
    }
    return {};
}

std::optional<JoinKey> as_join_key(const Expression& expression, const ColumnSet& left,
                                   const ColumnSet& right) {
    const Meaning meaning = meaning_of(expression);
    if (meaning != Meaning::kEqual && meaning != Meaning::kNotDistinct) return {};
    const std::optional<std::size_t> side = left_argument(expression, left, right);
    if (!side) return {};
    return JoinKey{expression.args[*side], expression.args[1 - *side], meaning == Meaning::kNotDistinct};
}

std::optional<Inequality> as_inequality(const Expression& expression, const ColumnSet& left,
                                        const ColumnSet& right) {
    const Meaning written = meaning_of(expression);
    if (mirrored(written) == written || has_structure(expression.args[0].type) || has_subquery(expression))
        return {};
    // A side that fails is given the least or the greatest value, which these forms lack.
    const Form form = expression.args[0].type.form();
    if ((form == Form::kBytes || form == Form::kInterval) && can_fail(expression)) return {};
    const std::optional<std::size_t> side = left_argument(expression, left, right);
    if (!side) return {};
    const Meaning meaning = *side == 0 ? mirrored(written) : written;
    return Inequality{expression.args[*side], expression.args[1 - *side],
                      meaning == Meaning::kLess || meaning == Meaning::kLessOrEqual,
                      meaning == Meaning::kLessOrEqual || meaning == Meaning::kGreaterOrEqual};
}

bool may_be_join_key(const Expression& conjunct) {
    return (meaning_of(conjunct) == Meaning::kEqual || meaning_of(conjunct) == Meaning::kNotDistinct) &&
           !columns_read(conjunct.args[0]).empty() && !columns_read(conjunct.args[1]).empty();
}

std::vector<JoinKey> alternative_keys(const Expression& conjunct, const ColumnSet& left,
                                      const ColumnSet& right) {
    constexpr std::size_t kMostAlternatives = 16;  // each takes a copy of both sides' rows
    if (!conjunct.as<Or>() || conjunct.args.size() > kMostAlternatives || has_subquery(conjunct) ||
        is_volatile(conjunct))
        return {};
    std::vector<JoinKey> keys;
    for (const Expression& branch : conjunct.args) {
        std::optional<JoinKey> key;
        for (const Expression& part : conjuncts_of(branch)) {
            if (!key && meaning_of(part) == Meaning::kEqual) key = as_join_key(part, left, right);
        }
        if (!key) return {};
        keys.push_back(std::move(*key));
    }
    return keys;
}

Expression as_condition(const JoinKey& key) {
    return predicate_call(key.nulls_match ? Meaning::kNotDistinct : Meaning::kEqual, {key.left, key.right});
}

Expression as_condition(const Inequality& inequality) {
    const Meaning less = inequality.inclusive ? Meaning::kLessOrEqual : Meaning::kLess;
    return predicate_call(inequality.is_upper ? less : mirrored(less), {inequality.right, inequality.left});
}

}  // namespace sortie::engine
