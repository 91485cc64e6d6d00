#include "planner/optimizer/year_ranges.hpp"

#include "types/calendar.hpp"

namespace sortie::engine {
namespace {

/// The date or timestamp column, if the expression is its year.
const Expression* column_of_year(const Expression& expression) {
    if (builtin_name(expression) != "extract") return nullptr;
    const auto* field = expression.args[0].as<Constant>();
    const Expression& time = expression.args[1];
    const bool suits = field && !is_null(field->value) &&
                       value_as<std::string_view>(field->value) == "year" && time.as<ColumnRef>() &&
                       (time.type.is(TypeId::kDate) || time.type.is(TypeId::kTimestamp));
    return suits ? &time : nullptr;
}

std::optional<std::int64_t> ordinary_year(const Value& value) {
    const auto* number = std::get_if<Numeric>(&value);
    const bool suits =
        number && number->scale == 0 && number->coefficient >= 1 && number->coefficient <= 9999;
    return suits ? std::optional(static_cast<std::int64_t>(number->coefficient)) : std::nullopt;
}

/// Appends the bounds that the test puts on a column. True if they say all that it does.
bool add_year_range(const Expression& test, Conjuncts& bounds) {
    using enum Meaning;
    const Expression* column = test.args.empty() ? nullptr : column_of_year(test.args[0]);
    if (column == nullptr) return false;
    const auto add = [&](Meaning meaning, std::int64_t year) {
        const std::int64_t day = to_days({year, 1, 1});
        const Expression start =
            integer_constant(column->type.id, column->type.is(TypeId::kDate) ? day : day * kMicrosPerDay);
        bounds.push_back(predicate_call(meaning, {*column, start}));
    };
    if (const auto* list = test.as<InList>(); list && !list->values->empty()) {
        const std::vector<Value>& years = *list->values;
        if (!std::ranges::all_of(years, [](const Value& year) { return ordinary_year(year).has_value(); }))
            return false;
        const std::int64_t first = *ordinary_year(years.front()), last = *ordinary_year(years.back());
        add(kGreaterOrEqual, first);
        add(kLess, last + 1);
        return last - first + 1 == std::ssize(years);
    }
    const Meaning meaning = meaning_of(test);
    const auto* constant = test.args.back().as<Constant>();
    const std::optional<std::int64_t> year = constant ? ordinary_year(constant->value) : std::nullopt;
    const bool has_lower = meaning == kEqual || meaning == kGreater || meaning == kGreaterOrEqual;
    const bool has_upper = meaning == kEqual || meaning == kLess || meaning == kLessOrEqual;
    if (year && has_lower) add(kGreaterOrEqual, *year + (meaning == kGreater));
    if (year && has_upper) add(kLess, *year + (meaning != kLess));
    return year && (has_lower || has_upper);
}

}  // namespace

void turn_years_into_ranges(Conjuncts& conjuncts) {
    Conjuncts result;
    for (Expression& conjunct : conjuncts) {
        if (!add_year_range(conjunct, result)) result.push_back(std::move(conjunct));
    }
    conjuncts = std::move(result);
}

}  // namespace sortie::engine
