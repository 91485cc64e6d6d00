// The Estimator's guesses at what share of rows a condition lets through.

#include <algorithm>

#include "planner/estimate/estimator.hpp"
#include "storage/catalog/table.hpp"

namespace sortie::engine {
namespace {

// PostgreSQL's guesses where it knows nothing.
constexpr double kUnknownEquality = 0.005;
constexpr double kUnknownInequality = 1.0 / 3;
constexpr double kUnknownCondition = 0.5;

double share_equal(ColumnFacts facts, Type type, const Value* value) {
    if (value != nullptr && is_null(*value)) return 0;
    if (facts.distinct <= 0) return kUnknownEquality;
    double share = 1 - facts.null_share;
    double distinct = facts.distinct;
    if (value != nullptr && facts.statistics != nullptr) {
        for (const ColumnStatistics::CommonValue& common : facts.statistics->common) {
            if (compare_values(type, common.value, *value) == 0) return common.share;
            share -= common.share;
            --distinct;
        }
    }
    return std::max(share, 0.0) / std::max(distinct, 1.0);
}

/// How far from `low` to `high` the value lies, from 0 to 1.
double position_between(const Value& low, const Value& value, const Value& high) {
    const auto number = [](const Value& of) {
        if (const auto* integer = std::get_if<std::int64_t>(&of)) return static_cast<double>(*integer);
        if (const auto* numeric = std::get_if<Numeric>(&of)) return to_double(*numeric);
        return std::holds_alternative<double>(of) ? std::get<double>(of) : 0;
    };
    const double position = (number(value) - number(low)) / (number(high) - number(low));
    return position >= 0 && position <= 1 ? position : 0.5;
}

double share_below(const ColumnStatistics& column, Type type, const Value& value, bool inclusive) {
    const auto is_below = [&](const Value& other) { return compare_values(type, other, value) < inclusive; };
    double below = 0;
    double uncommon = 1 - column.null_share;
    for (const ColumnStatistics::CommonValue& common : column.common) {
        uncommon -= common.share;
        if (is_below(common.value)) below += common.share;
    }
    const std::vector<Value>& bounds = column.histogram;
    if (bounds.size() < 2) return below + uncommon / 2;
    const auto above = std::ranges::partition_point(bounds, is_below);
    if (above == bounds.begin()) return below;
    if (above == bounds.end()) return below + uncommon;
    const double parts =
        static_cast<double>(above - bounds.begin() - 1) + position_between(above[-1], value, *above);
    return below + uncommon * parts / static_cast<double>(bounds.size() - 1);
}

bool is_upper_bound(Meaning meaning) { return meaning == Meaning::kLess || meaning == Meaning::kLessOrEqual; }
bool is_lower_bound(Meaning meaning) {
    return meaning == Meaning::kGreater || meaning == Meaning::kGreaterOrEqual;
}

std::optional<Comparison> bound_by_constant(const Expression& condition) {
    if (!is_upper_bound(meaning_of(condition)) && !is_lower_bound(meaning_of(condition))) return {};
    const std::optional<Comparison> comparison = as_comparison(condition, columns_read(condition));
    const auto* constant = comparison ? comparison->value->as<Constant>() : nullptr;
    return constant && !is_null(constant->value) ? comparison : std::nullopt;
}

}  // namespace

double Estimator::equality_selectivity(const Expression& a, const Expression& b) const {
    if (const auto* constant = b.as<Constant>()) return share_equal(facts_of(a), a.type, &constant->value);
    if (a.as<Constant>()) return equality_selectivity(b, a);
    return share_equal(
        std::max(facts_of(a), facts_of(b), [](auto x, auto y) { return x.distinct < y.distinct; }), a.type,
        nullptr);
}

// Two bounds on one column are not independent: what they exclude adds up.
double Estimator::conjunction_selectivity(std::span<const Expression> parts) const {
    double share = 1;
    std::map<ColumnId, std::pair<double, double>> bounded;
    for (const Expression& part : parts) {
        const std::optional<Comparison> bound = bound_by_constant(part);
        if (!bound || facts_of(bound->column).statistics == nullptr) {
            share *= selectivity(part);
            continue;
        }
        const double present = 1 - facts_of(bound->column).null_share;
        auto& [upper, lower] = bounded.try_emplace(bound->column, present, present).first->second;
        double& side = is_upper_bound(bound->meaning) ? upper : lower;
        side = std::min(side, selectivity(part));
    }
    for (const auto& [column, sides] : bounded) {
        share *= std::max(sides.first + sides.second - (1 - facts_of(column).null_share), 0.0);
    }
    return share;
}

double Estimator::selectivity(const Expression& condition) const {
    const std::vector<Expression>& args = condition.args;
    if (condition.as<Constant>()) return static_cast<double>(integer_value(condition).value_or(0));
    if (condition.as<And>()) return conjunction_selectivity(args);
    if (condition.as<Or>()) {
        double excluded = 1;
        for (const Expression& arg : args) excluded *= 1 - selectivity(arg);
        return 1 - excluded;
    }
    if (const auto* list = condition.as<InList>()) {
        double share = 0;
        for (const Value& value : *list->values)
            share += share_equal(facts_of(args[0]), args[0].type, &value);
        return std::min(share, 1.0);
    }
    if (condition.as<ColumnRef>() && facts_of(condition).statistics) {
        return equality_selectivity(condition, integer_constant(TypeId::kBoolean, 1));
    }
    if (const std::optional<Comparison> bound = bound_by_constant(condition);
        bound && facts_of(bound->column).statistics) {
        const ColumnStatistics& column = *facts_of(bound->column).statistics;
        const bool includes_value =
            bound->meaning == Meaning::kLessOrEqual || bound->meaning == Meaning::kGreater;
        const double below =
            share_below(column, bound->value->type, bound->value->as<Constant>()->value, includes_value);
        return std::clamp(is_upper_bound(bound->meaning) ? below : 1 - column.null_share - below, 0.0, 1.0);
    }
    switch (const Meaning meaning = meaning_of(condition)) {
        case Meaning::kEqual:
        case Meaning::kNotDistinct: return equality_selectivity(args[0], args[1]);
        case Meaning::kNotEqual: return 1 - equality_selectivity(args[0], args[1]);
        case Meaning::kNot: return 1 - selectivity(args[0]);
        case Meaning::kIsNull:
            return facts_of(args[0]).statistics ? facts_of(args[0]).null_share : kUnknownEquality;
        case Meaning::kIsNotNull: return 1 - facts_of(args[0]).null_share;
        default:
            return is_upper_bound(meaning) || is_lower_bound(meaning) ? kUnknownInequality
                                                                      : kUnknownCondition;
    }
}

}  // namespace sortie::engine
