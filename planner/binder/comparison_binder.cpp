#include "planner/binder/comparison_binder.hpp"

#include <algorithm>

#include "planner/binder/collating.hpp"
#include "planner/plan/rewriting.hpp"
#include "planner/plan/traversal.hpp"
#include "types/failure.hpp"
#include "types/functions/predicates.hpp"

namespace sortie::engine {
namespace {

/// The comparison that holds where this one is false.
std::string_view opposite_of(std::string_view op) {
    return op == "=" ? "<>" : op == "<>" ? "=" : op == "<" ? ">=" : op == ">=" ? "<" : op == ">" ? "<=" : ">";
}

const syntax::Query* query_in(const syntax::Expr& expr) {
    const auto* subquery = expr.as<syntax::Subquery>();
    return subquery != nullptr && subquery->kind == syntax::Subquery::Kind::kValue ? subquery->query.get()
                                                                                   : nullptr;
}

/// Comparing with each element of ARRAY(query) is comparing with each of its rows, which can be a join.
const syntax::Query* query_compared_with(const syntax::Expr& expr) {
    const auto* subquery = expr.as<syntax::Subquery>();
    return subquery != nullptr && subquery->kind != syntax::Subquery::Kind::kExists ? subquery->query.get()
                                                                                    : nullptr;
}

}  // namespace

Expression ComparisonBinder::compare_rows(std::string_view op, Operands left, Operands right,
                                          std::size_t position) {
    const std::size_t width = left.size();
    const Operands& shorter = width < right.size() ? left : right;
    if (right.size() != width && shorter.size() == 1 && shorter[0].type().is(TypeId::kUnknown))
        fail_unsupported(position, "a row as a value");
    if (right.size() != width)
        fail_at(position, sqlstate::kSyntaxError, "unequal number of entries in row expressions");
    const bool is_not_distinct = op == predicate_function(Meaning::kNotDistinct).name;
    const Meaning meaning = is_not_distinct ? Meaning::kNotDistinct : comparison_meaning(op);
    if (meaning == Meaning::kOpaque) {
        if (width > 1)
            fail_at(position, sqlstate::kFeatureNotSupported, "comparing rows with {} is not supported", op);
        Expression result =
            typing_.call_operator(op, list_of(std::move(left[0]), std::move(right[0])), position);
        return typing_.argument_of("ANY", {std::move(result), position});
    }
    if (width == 1 || op == "=" || op == "<>" || is_not_distinct) {
        std::vector<Expression> fields;
        for (std::size_t i = 0; i < width; ++i)
            fields.push_back(typing_.compare(meaning, std::move(left[i]), std::move(right[i]), position));
        return op == "<>" ? any_of(std::move(fields)) : all_of(std::move(fields));
    }
    // (a, b) < (x, y) is a <= x AND (a < x OR b < y), whose first part an index can serve.
    const bool is_less = op[0] == '<';
    std::ranges::move(right, std::back_inserter(left));
    return operands_.sharing(std::move(left), [&](const Operands& fields) {
        const auto field = [&](Meaning how, std::size_t i) {
            return typing_.compare(how, fields[i], fields[width + i], position);
        };
        Expression rest = field(meaning, width - 1);
        for (std::size_t i = width - 1; i-- > 0;) {
            rest = all_of(list_of(
                field(is_less ? Meaning::kLessOrEqual : Meaning::kGreaterOrEqual, i),
                any_of(list_of(field(is_less ? Meaning::kLess : Meaning::kGreater, i), std::move(rest)))));
        }
        return rest;
    });
}

Expression ComparisonBinder::bind_comparison(const syntax::Expr& expr, std::string_view op) {
    Operands left = operands_.bind_row(expr.args[0]);
    const syntax::Query* query = query_in(expr.args[1]);
    if (left.size() == 1 || query == nullptr)
        return compare_rows(op, std::move(left), operands_.bind_row(expr.args[1]), expr.position);
    // The comparison moves into the subquery, which then gives one value.
    Relation row = subqueries_.bind_inner_query(*query);
    const auto plan = std::make_shared<Plan>(std::move(row.plan));
    put_above(*plan,
              Project{list_of(compare_rows(op, std::move(left), std::move(row.values), expr.position))});
    plan->output = {query_.add_column("", TypeId::kBoolean)};
    return {TypeId::kBoolean, Subquery{Subquery::Kind::kScalar, plan}};
}

Expression ComparisonBinder::bind_between(const syntax::Expr& expr, bool symmetric) {
    return operands_.sharing(operands_.bind_row(expr.args[0]), [&](const Operands& value) {
        const auto between = [&](Operands low, Operands high) {
            Expression above = compare_rows(">=", value, std::move(low), expr.position);
            return all_of(
                list_of(std::move(above), compare_rows("<=", value, std::move(high), expr.position)));
        };
        Operands first = operands_.bind_row(expr.args[1]);
        if (!symmetric) return between(std::move(first), operands_.bind_row(expr.args[2]));
        return operands_.sharing(std::move(first), [&](const Operands& a) {
            return operands_.sharing(operands_.bind_row(expr.args[2]), [&](const Operands& b) {
                return any_of(list_of(between(a, b), between(b, a)));
            });
        });
    });
}

Expression ComparisonBinder::bind_in_list(const syntax::Expr& expr) {
    const auto items = std::span(expr.args).subspan(1);
    const auto matches_any = [&](const Operands& value, Operands list) {
        std::vector<Expression> tests;
        for (Operand& item : list)
            tests.push_back(typing_.compare(Meaning::kEqual, value[0], std::move(item), expr.position));
        return tests;
    };
    Operands operand = operands_.bind_row(expr.args[0]);
    if (operand.size() > 1 || items.size() == 1) {
        return operands_.sharing(std::move(operand), [&](const Operands& row) {
            std::vector<Expression> tests;
            for (const syntax::Expr& item : items)
                tests.push_back(compare_rows("=", row, operands_.bind_row(item), expr.position));
            return any_of(std::move(tests));
        });
    }
    Operands others = operands_.bind_each(items);
    std::optional<Type> type = operand[0].type();
    for (const Operand& item : others)
        type = type && item.value.as<Constant>() ? common_type(*type, item.type()) : type;
    std::vector<Value> constants;
    meter_.expect(2 * others.size() * sizeof(Value));
    const auto is_constant = [](const Operand& item) { return item.value.as<Constant>() != nullptr; };
    const auto is_loose = [&](const Operand& item) { return has_loose_equality(item.value, query_); };
    if (is_loose(operand[0]) || std::ranges::any_of(others, is_loose)) type.reset();
    if (type && type->id != TypeId::kUnknown && std::ranges::count_if(others, is_constant) > 1) {
        std::erase_if(others, [&](const Operand& item) {
            if (!is_constant(item)) return false;
            const Expression value = typing_.cast(item, *type);
            const auto* constant = value.as<Constant>();
            if (constant != nullptr) constants.push_back(constant->value);
            return constant != nullptr;
        });
    }
    if (others.empty()) return in_constants(typing_.cast(std::move(operand[0]), *type), std::move(constants));
    return operands_.sharing(std::move(operand), [&](const Operands& value) {
        std::vector<Expression> tests = matches_any(value, std::move(others));
        if (!constants.empty())
            tests.push_back(in_constants(typing_.cast(value[0], *type), std::move(constants)));
        return any_of(std::move(tests));
    });
}

// x op ALL (y) is NOT (x opposite ANY (y)).
Expression ComparisonBinder::bind_quantified(const syntax::Expr& expr, const syntax::Quantified& quantified) {
    const bool has_opposite = quantified.all && comparison_meaning(quantified.op) != Meaning::kOpaque;
    const std::string_view op = has_opposite ? opposite_of(quantified.op) : quantified.op;
    const bool negated = quantified.all && !has_opposite;
    const OperandBinder::Body any_row = [&](Operands left) {
        Relation rows = subqueries_.bind_repeatable_query(*query_compared_with(expr.args[1]), expr.position);
        if (rows.values.size() != left.size()) {
            fail_at(expr.position, sqlstate::kSyntaxError, "subquery has too {} columns",
                    rows.values.size() > left.size() ? "many" : "few");
        }
        Expression test = compare_rows(op, std::move(left), std::move(rows.values), expr.position);
        return Expression{TypeId::kBoolean,
                          Subquery{Subquery::Kind::kAny, std::make_shared<Plan>(std::move(rows.plan)),
                                   expr.args[1].as<syntax::Subquery>()->fingerprint},
                          list_of(negated ? negation_of(std::move(test)) : std::move(test))};
    };
    Expression any;
    if (query_compared_with(expr.args[1]) == nullptr) {
        any = compare_with_array(expr, op, negated);
    } else {
        Operands left = operands_.bind_row(expr.args[0]);
        const bool varies =
            std::ranges::any_of(left, [](const Operand& field) { return is_volatile(field.value); });
        any = varies ? operands_.sharing(std::move(left), any_row) : any_row(std::move(left));
    }
    return quantified.all ? negation_of(std::move(any)) : std::move(any);
}

Expression ComparisonBinder::compare_with_array(const syntax::Expr& expr, std::string_view op, bool negated) {
    const Meaning meaning = comparison_meaning(op);
    const syntax::Expr& list = expr.args[1];
    if (meaning == Meaning::kOpaque) {
        if (!list.is(syntax::Construct::kArray) || list.args.empty())
            fail_at(expr.position, sqlstate::kFeatureNotSupported,
                    "{} ANY or ALL is supported only over ARRAY[...]", op);
        return operands_.sharing(operands_.bind_row(expr.args[0]), [&](const Operands& value) {
            std::vector<Expression> tests;
            for (const syntax::Expr& element : list.args) {
                Expression test = compare_rows(op, value, operands_.bind_row(element), expr.position);
                tests.push_back(negated ? negation_of(std::move(test)) : std::move(test));
            }
            return any_of(std::move(tests));
        });
    }
    Operands sides = operands_.bind_each(expr.args);
    if (!sides[1].type().is_array && sides[1].type().id != TypeId::kUnknown)
        fail_at(expr.position, sqlstate::kWrongObjectType, "op ANY/ALL (array) requires array on right side");
    const Type type =
        Typing::comparison_type(sides[0].type(), element_of(sides[1].type()), op, expr.position);
    if (type.is_array) fail_unsupported(expr.position, "an array of several dimensions");
    return {TypeId::kBoolean, Call{&any_element_function(meaning)},
            comparable(meaning,
                       list_of(typing_.cast(std::move(sides[0]), type),
                               typing_.cast(std::move(sides[1]), array_of(type))),
                       query_)};
}

}  // namespace sortie::engine
