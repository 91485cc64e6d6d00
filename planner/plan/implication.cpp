#include "planner/plan/implication.hpp"

#include "planner/plan/conditions.hpp"
#include "planner/plan/expression_parts.hpp"
#include "planner/plan/same_expression.hpp"
#include "types/ordering.hpp"

namespace sortie::engine {
namespace {

/// A comparison of some value, on the left, with a constant.
const Value* constant_bound(const Expression& test) {
    const Meaning meaning = meaning_of(test);
    const auto* bound = meaning >= Meaning::kEqual && meaning <= Meaning::kGreaterOrEqual
                            ? test.args[1].as<Constant>()
                            : nullptr;
    return bound != nullptr && !is_null(bound->value) ? &bound->value : nullptr;
}

bool passes(Meaning meaning, int order) {
    using enum Meaning;
    return order == 0
               ? meaning == kEqual || meaning == kLessOrEqual || meaning == kGreaterOrEqual
               : meaning == kNotEqual || (order < 0 ? meaning == kLess || meaning == kLessOrEqual
                                                    : meaning == kGreater || meaning == kGreaterOrEqual);
}

bool follows_from_bound(const Expression& condition, const Expression& fact) {
    const Value* known = constant_bound(fact);
    if (known == nullptr || condition.args.empty() || !same_expression(condition.args[0], fact.args[0]))
        return false;
    const auto order_against = [&](const Value& value) {
        return compare_values(fact.args[0].type, *known, value);
    };
    const Meaning given = meaning_of(fact);
    if (const auto* list = condition.as<InList>())
        return given == Meaning::kEqual && std::ranges::any_of(*list->values, [&](const Value& value) {
                   return order_against(value) == 0;
               });
    const Value* wanted = constant_bound(condition);
    if (wanted == nullptr) return false;
    // The value may lie below the known bound, on it or above it. Each place that the fact allows must pass.
    const int order = order_against(*wanted);
    return std::ranges::all_of(std::array{-1, 0, 1}, [&](int side) {
        return !passes(given, side) ||
               (side * order >= 0 && passes(meaning_of(condition), side != 0 ? side : order));
    });
}

}  // namespace

bool is_implied(const Expression& condition, std::span<const Expression> known) {
    const auto holds = [&](const Expression& part) { return is_implied(part, known); };
    if (condition.as<And>()) return std::ranges::all_of(condition.args, holds);
    if (condition.as<Or>() && std::ranges::any_of(condition.args, holds)) return true;
    const std::optional<ColumnId> present =
        meaning_of(condition) == Meaning::kIsNotNull ? plain_column(condition.args[0]) : std::nullopt;
    return std::ranges::any_of(known, [&](const Expression& fact) {
        return same_expression(condition, fact) || follows_from_bound(condition, fact) ||
               (present && is_null_with(fact, {*present}));
    });
}

}  // namespace sortie::engine
