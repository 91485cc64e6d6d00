// The Estimator's guesses at what share of rows a condition lets through.

#include <algorithm>

#include "planner/estimate/estimator.hpp"
#include "storage/catalog/table.hpp"
#include "types/array_value.hpp"

namespace sortie::engine {
namespace {

// PostgreSQL's guesses where it knows nothing.
constexpr double kUnknownEquality = 0.005;
constexpr double kUnknownInequality = 1.0 / 3;
constexpr double kUnknownRange = 0.005;
constexpr double kUnknownCondition = 0.5;
constexpr double kUnknownPattern = 0.1;
constexpr double kShareAfterImpliedFilters = 0.3;  // those have left only rows that suit some branch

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
    const auto number = [&](const Value& of) {
        if (const auto* text = std::get_if<std::string>(&of)) {
            // Its first bytes in which the bounds differ.
            const std::string_view first = value_as<std::string_view>(low);
            const auto same =
                std::ranges::mismatch(first, value_as<std::string_view>(high)).in1 - first.begin();
            double fraction = 0;
            for (auto at = std::min(static_cast<std::size_t>(same + 6), text->size());
                 std::cmp_greater(at--, same);)
                fraction = (fraction + static_cast<unsigned char>((*text)[at])) / 256;
            return fraction;
        }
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

double count_elements(const Expression& array) {
    constexpr double kUnknownElements = 10;
    if (const auto* constant = array.as<Constant>(); constant && !is_null(constant->value))
        return static_cast<double>(
            count_elements(array.type.id, value_as<std::string_view>(constant->value)));
    const bool is_listed = array.as<Call>() && array.as<Call>()->function->name == "ARRAY";
    return is_listed ? static_cast<double>(array.args.size()) : kUnknownElements;
}

double Estimator::equality_selectivity(const Expression& a, const Expression& b) const {
    if (const auto* constant = b.as<Constant>()) return share_equal(facts_of(a), a.type, &constant->value);
    if (a.as<Constant>()) return equality_selectivity(b, a);
    return key_selectivity(std::array{KeyFacts{facts_of(a), facts_of(b)}});
}

double Estimator::selectivity(std::span<const Expression> conjuncts) const {
    if (conjuncts.size() == 1) return selectivity(conjuncts[0]);
    // Two bounds on one column are not independent: what they exclude adds up.
    struct Range {
        std::array<std::optional<double>, 2> sides;
        bool is_known = true;
    };
    std::map<ColumnId, Range> ranges;
    // Nor are equalities, if one column determines the other.
    std::vector<std::pair<ColumnFacts, double>> equalities;
    double share = 1;
    for (const Expression& part : conjuncts) {
        const Meaning meaning = meaning_of(part);
        const bool is_bound = is_upper_bound(meaning) || is_lower_bound(meaning);
        const std::optional<Comparison> known = bound_by_constant(part);
        const std::optional<ColumnId> first = part.args.empty() ? std::nullopt : plain_column(part.args[0]);
        if (is_bound && (known || first)) {
            Range& range = ranges[known ? known->column : *first];
            std::optional<double>& side = range.sides[is_upper_bound(known ? known->meaning : meaning)];
            side = std::min(side.value_or(1), selectivity(part));
            range.is_known = range.is_known && known && facts_of(known->column).statistics;
        } else if (first && equalities.size() < kMostDeterminants &&
                   (part.as<InList>() ||
                    (meaning == Meaning::kEqual && columns_read(part.args[1]).empty()))) {
            equalities.emplace_back(facts_of(*first), selectivity(part));
        } else {
            share *= selectivity(part);
        }
    }
    for (const auto& [column, range] : ranges) {
        const auto [lower, upper] = range.sides;
        share *= !lower || !upper ? lower.value_or(1) * upper.value_or(1)
                 : range.is_known ? std::max(*lower + *upper - (1 - facts_of(column).null_share), 0.0)
                                  : kUnknownRange;
    }
    std::ranges::sort(equalities, {}, [](const auto& equality) { return equality.second; });
    for (auto own = equalities.begin(); own != equalities.end(); ++own) {
        const auto implies = [&](const auto& other) { return determines(other.first, own->first); };
        if (std::none_of(equalities.begin(), own, implies)) share *= own->second;
    }
    return share;
}

double Estimator::selectivity(const Expression& condition) const {
    const std::vector<Expression>& args = condition.args;
    if (condition.as<Constant>()) return static_cast<double>(integer_value(condition).value_or(0));
    if (condition.as<And>()) return selectivity(args);
    if (condition.as<Or>()) {
        double excluded = 1;
        for (const Expression& arg : args) excluded *= 1 - selectivity(arg);
        return std::max(1 - excluded,
                        condition.as<Or>()->has_implied_filters ? kShareAfterImpliedFilters : 0);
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
    const bool is_plain = args.empty() || plain_column(args[0]);
    const Trial* trial =
        !is_plain || meaning_of(condition) == Meaning::kOpaque ? try_out(condition) : nullptr;
    if (trial == nullptr) return other_selectivity(condition);
    double share = 0;
    for (const auto& [result, own] : trial->results)
        share += !is_null(result) && std::get<std::int64_t>(result) != 0 ? own : 0;
    // What no tried value meets is rarer than any of them, by how much we cannot tell.
    return share > 0 ? std::min(share, 1.0) : std::min(other_selectivity(condition), kUnknownEquality);
}

double Estimator::other_selectivity(const Expression& condition) const {
    const std::vector<Expression>& args = condition.args;
    switch (const Meaning meaning = meaning_of(condition)) {
        case Meaning::kEqualsAny:
            return std::min(count_elements(args[1]) * share_equal(facts_of(args[0]), args[0].type, nullptr),
                            1.0);
        case Meaning::kEqual:
        case Meaning::kNotDistinct: return equality_selectivity(args[0], args[1]);
        case Meaning::kNotEqual: return 1 - equality_selectivity(args[0], args[1]);
        case Meaning::kNot: return 1 - selectivity(args[0]);
        case Meaning::kIsNull:
            return std::max(facts_of(args[0]).null_share,
                            facts_of(args[0]).statistics ? 0 : kUnknownEquality);
        case Meaning::kIsNotNull: return 1 - facts_of(args[0]).null_share;
        default:
            if (condition.as<Call>() && condition.as<Call>()->function->name.starts_with("~~"))
                return kUnknownPattern;
            return is_upper_bound(meaning) || is_lower_bound(meaning) ? kUnknownInequality
                                                                      : kUnknownCondition;
    }
}

}  // namespace sortie::engine
