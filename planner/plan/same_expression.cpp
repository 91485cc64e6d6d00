#include "planner/plan/same_expression.hpp"

#include <algorithm>
#include <bit>

#include "planner/plan/plan.hpp"
#include "types/functions/collated.hpp"
#include "types/positions.hpp"

namespace sortie::engine {
namespace {

/// Stricter than equality: 1.0 is not 1.00, and -0 is not 0.
bool is_same_constant(Type type, const Value& a, const Value& b) {
    if (is_null(a) || is_null(b)) return is_null(a) == is_null(b);
    return with_form(type.form(), [&]<class T>(T) {
        const T left = value_as<T>(a);
        const T right = value_as<T>(b);
        if constexpr (std::is_same_v<T, std::string_view>) {
            return left == right;
        } else {
            using Raw = std::array<char, sizeof(T)>;
            return std::bit_cast<Raw>(left) == std::bit_cast<Raw>(right);
        }
    });
}

bool changes_nothing(const Expression& expression) {
    return expression.as<Call>() && expression.as<Call>()->function == &collated_functions().collate_alike;
}

/// Each Let and subquery has ids of its own, so those of the two sides are paired as they are met.
class ExpressionMatcher {
public:
    bool match(const Expression& a, const Expression& b) {
        if (changes_nothing(a)) return match(a.args[0], b);
        if (changes_nothing(b)) return match(a, b.args[0]);
        return a.type == b.type && a.node.index() == b.node.index() && match_node(a, b) &&
               std::ranges::equal(a.args, b.args, [&](const auto& x, const auto& y) { return match(x, y); });
    }

private:
    bool match_node(const Expression& a, const Expression& b) {
        if (const auto* constant = a.as<Constant>())
            return is_same_constant(a.type, constant->value, b.as<Constant>()->value);
        if (const auto* column = a.as<ColumnRef>()) {
            const std::pair ids{column->id, b.as<ColumnRef>()->id};
            return ids.first == ids.second || contains(paired_, ids);
        }
        if (const auto* parameter = a.as<Parameter>()) return parameter->index == b.as<Parameter>()->index;
        if (const auto* call = a.as<Call>()) return call->function == b.as<Call>()->function;
        if (const auto* subquery = a.as<Subquery>()) return match_subqueries(*subquery, *b.as<Subquery>());
        if (const auto* list = a.as<InList>()) {
            return list->has_null == b.as<InList>()->has_null && a.args[0].type == b.args[0].type &&
                   std::ranges::equal(*list->values, *b.as<InList>()->values,
                                      [&](const Value& x, const Value& y) {
                                          return is_same_constant(a.args[0].type, x, y);
                                      });
        }
        if (const auto* let = a.as<Let>()) paired_.emplace_back(let->id, b.as<Let>()->id);
        return true;
    }

    bool match_subqueries(const Subquery& a, const Subquery& b) {
        if (a.plan == b.plan) return true;
        if (a.kind != b.kind || a.fingerprint == 0 || a.fingerprint != b.fingerprint) return false;
        for (std::size_t i = 0; i < std::min(a.plan->output.size(), b.plan->output.size()); ++i)
            paired_.emplace_back(a.plan->output[i], b.plan->output[i]);
        return true;
    }

    std::vector<std::pair<ColumnId, ColumnId>> paired_;
};

}  // namespace

bool same_expression(const Expression& a, const Expression& b) { return ExpressionMatcher().match(a, b); }

void replace_part(Expression& expression, const Expression& part, const Expression& replacement) {
    if (same_expression(expression, part)) {
        expression = replacement;
        return;
    }
    for (Expression& arg : expression.args) replace_part(arg, part, replacement);
}

}  // namespace sortie::engine
