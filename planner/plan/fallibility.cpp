#include "planner/plan/fallibility.hpp"

#include <algorithm>

#include "planner/plan/expression_parts.hpp"

namespace sortie::engine {
namespace {

/// LIKE fails only for a pattern that ends in its escape.
bool is_sound_like(const Expression& call) {
    const auto* pattern = builtin_name(call).ends_with("~~") ? call.args[1].as<Constant>() : nullptr;
    return pattern && !is_null(pattern->value) && !std::get<std::string>(pattern->value).ends_with('\\');
}

/// The most that a number can have before and after its point.
struct Digits {
    int whole;
    int fraction;
};

/// Nothing unless the types bound them, and no step could overflow.
std::optional<Digits> digits_of(const Expression& number, int depth = 0) {
    constexpr int kMostDepth = 6;
    const Type type = number.type;
    if (is_integer(type)) return Digits{type.is(TypeId::kBigint) ? 19 : 10, 0};
    if (!type.is(TypeId::kNumeric) || depth > kMostDepth) return {};
    if (const auto* constant = number.as<Constant>(); constant && !is_null(constant->value)) {
        const auto value = std::get<Numeric>(constant->value);
        if (!value.is_finite()) return {};
        return Digits{std::max(count_digits(value) - value.scale, 0), value.scale};
    }
    if (type.precision >= 0)
        return Digits{std::max(type.precision - type.scale, 0), std::max<int>(type.scale, 0)};
    const std::string_view name = builtin_name(number);
    if (name == "cast") return digits_of(number.args[0], depth + 1);
    if ((name != "+" && name != "-" && name != "*") || number.args.size() != 2) return {};
    const std::optional<Digits> a = digits_of(number.args[0], depth + 1),
                                b = digits_of(number.args[1], depth + 1);
    if (!a || !b) return {};
    const Digits result = name == "*"
                              ? Digits{a->whole + b->whole, a->fraction + b->fraction}
                              : Digits{std::max(a->whole, b->whole) + 1, std::max(a->fraction, b->fraction)};
    return result.whole + result.fraction <= kNumericDigits ? std::optional(result) : std::nullopt;
}

bool is_bounded_arithmetic(const Expression& call) {
    return call.type == TypeId::kNumeric && call.args.size() == 2 && digits_of(call);
}

bool is_fallible_call(const Expression& expression) {
    const Meaning meaning = meaning_of(expression);
    return expression.as<Call>() && !expression.as<Call>()->function->never_fails &&
           (meaning == Meaning::kOpaque || meaning == Meaning::kCast) && !is_sound_like(expression) &&
           !is_bounded_arithmetic(expression);
}

bool has_fallible_call_on_column(const Expression& expression) {
    if (is_fallible_call(expression))
        return any_part(expression, [](const Expression& part) { return part.as<ColumnRef>() != nullptr; });
    return !catches_errors(expression) && std::ranges::any_of(expression.args, has_fallible_call_on_column);
}

}  // namespace

bool can_fail(const Expression& expression) {
    return expression.as<Subquery>() || is_fallible_call(expression) ||
           (!catches_errors(expression) && std::ranges::any_of(expression.args, can_fail));
}

bool can_fail_for_some_rows(const Expression& expression) {
    return has_fallible_call_on_column(expression) && !has_subquery(expression);
}

}  // namespace sortie::engine
