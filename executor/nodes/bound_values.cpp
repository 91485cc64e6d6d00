#include "executor/nodes/bound_values.hpp"

#include "executor/expr/evaluator.hpp"
#include "types/functions/held_errors.hpp"

namespace sortie::engine {
namespace {

/// The nearest value inside a bound that excludes itself, where that is plain.
Value inside(Value bound, int direction) {
    auto* integer = std::get_if<std::int64_t>(&bound);
    if (integer != nullptr && *integer != (direction > 0 ? INT64_MAX : INT64_MIN)) *integer += direction;
    return bound;
}

/// Two bounds of a column become one test.
void add_bound(std::vector<ColumnBounds>& tests, const ScanBound& bound, const Value& value) {
    using enum Meaning;
    if (bound.meaning == kIsNull)
        return tests.push_back({.column = bound.field, .wants_nulls = true, .wants_values = false});
    const bool is_lower =
        bound.meaning == kGreater || bound.meaning == kGreaterOrEqual || bound.meaning == kEqual;
    const bool is_upper = bound.meaning == kLess || bound.meaning == kLessOrEqual || bound.meaning == kEqual;
    const auto has_room = [&](const ColumnBounds& test) {
        return test.column == bound.field && test.wants_values && (!is_lower || is_null(test.least)) &&
               (!is_upper || is_null(test.greatest));
    };
    const auto found = std::ranges::find_if(tests, has_room);
    ColumnBounds& test = found != tests.end() ? *found : tests.emplace_back(ColumnBounds{bound.field});
    if (is_lower) test.least = bound.meaning == kGreater ? inside(value, 1) : value;
    if (is_upper) test.greatest = bound.meaning == kLess ? inside(value, -1) : value;
}

}  // namespace

std::vector<ColumnBounds> evaluate_bounds(std::span<const ScanBound> bounds, Environment& environment) {
    std::vector<ColumnBounds> tests;
    for (const ScanBound& bound : bounds) {
        try {
            add_bound(tests, bound, evaluate_once(bound.value, environment));
        } catch (const Error& error) {
            if (!can_be_held(error)) throw;
        }
    }
    return tests;
}

}  // namespace sortie::engine
