#include "planner/binder/projection.hpp"

#include <algorithm>
#include <bit>

#include "planner/plan/rewriting.hpp"
#include "planner/plan/traversal.hpp"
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

/// Each Let and subquery has ids of its own, so those of the two sides are paired as they are met.
class ExpressionMatcher {
public:
    bool match(const Expression& a, const Expression& b) {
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

bool is_output_of(const Plan& plan, const Expression& expression) {
    const auto* column = expression.as<ColumnRef>();
    return column != nullptr && contains(plan.output, column->id);
}

}  // namespace

bool same_expression(const Expression& a, const Expression& b) { return ExpressionMatcher().match(a, b); }

ColumnId Projection::column_for(Expression expression) {
    if (is_output_of(plan_, expression)) return expression.as<ColumnRef>()->id;
    interrupt_.check();  // the search below makes a long list quadratic
    for (const auto& [id, computed] : computed_) {
        if (same_expression(computed, expression) && !is_volatile(expression)) return id;
    }
    const ColumnId id = query_.add_column("", expression.type);
    computed_.emplace_back(id, std::move(expression));
    return id;
}

void Projection::apply() {
    if (computed_.empty()) return;
    Project project;
    for (const ColumnId id : plan_.output) project.expressions.push_back(reference_to(id, query_));
    for (auto& entry : computed_) project.expressions.push_back(std::move(entry.second));
    put_above(plan_, std::move(project));
    for (const auto& entry : computed_) plan_.output.push_back(entry.first);
    computed_.clear();
}

void project_values(Plan& plan, std::vector<Expression> values, Query& query) {
    std::vector<ColumnId> output;
    output.reserve(values.size());
    for (const Expression& value : values) {
        const bool keeps_id = is_output_of(plan, value) && !contains(output, value.as<ColumnRef>()->id);
        output.push_back(keeps_id ? value.as<ColumnRef>()->id : query.add_column("", value.type));
    }
    if (output == plan.output) return;
    put_above(plan, Project{std::move(values)});
    plan.output = std::move(output);
}

}  // namespace sortie::engine
