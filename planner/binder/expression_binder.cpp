#include "planner/binder/expression_binder.hpp"

#include <algorithm>

#include "planner/binder/collating.hpp"
#include "planner/binder/collation_names.hpp"
#include "planner/binder/nearest_name.hpp"
#include "planner/plan/rewriting.hpp"
#include "planner/plan/traversal.hpp"
#include "types/array_value.hpp"
#include "types/ascii.hpp"
#include "types/failure.hpp"
#include "types/positions.hpp"

namespace sortie::engine {
namespace {

bool is_cheap_to_repeat(const Expression& expression) {
    constexpr std::size_t kMostParts = 4;
    std::size_t parts = 0;
    return !any_part(expression, [&](const Expression& part) {
        return ++parts > kMostParts || part.as<Subquery>() || part.as<Let>();
    }) && !is_volatile(expression);
}

using Bindings = std::vector<std::pair<ColumnId, Expression>>;

/// Moves a value to `bindings`, and leaves a reference to it.
void bind_to_name(Expression& value, Bindings& bindings, Query& query) {
    const ColumnId id = add_column_for(value, query);
    bindings.emplace_back(id, std::exchange(value, reference_to(id, query)));
}

Expression with_bindings(Bindings bindings, Expression body) {
    for (; !bindings.empty(); bindings.pop_back())
        body = {body.type, Let{bindings.back().first},
                list_of(std::move(bindings.back().second), std::move(body))};
    return body;
}

[[noreturn]] void fail_unknown_column(const QueryBlock* block, const syntax::ColumnName& name,
                                      std::size_t position) {
    std::vector<std::string_view> columns;
    std::vector<std::string_view> tables;
    bool is_lateral = false;
    for (; block != nullptr; block = block->outer) {
        if (name.table.empty() && block->scope.has_table(name.column))
            fail_unsupported(position, "a whole row as a value");
        tables.insert(tables.end(), block->scope.tables.begin(), block->scope.tables.end());
        for (const ScopeColumn& column : block->scope.columns) {
            if (name.table.empty() || column.table == name.table) columns.push_back(column.name);
        }
        is_lateral = is_lateral || std::ranges::any_of(block->beside, [&](const Scope* other) {
                         return other->has_table(name.table);
                     });
    }
    if (!columns.empty() && is_among(name.column, "ctid xmin xmax cmin cmax tableoid"))
        fail_unsupported(position, "the system column " + name.column);
    if (!name.table.empty() && !contains(tables, name.table)) {
        throw Error(sqlstate::kUndefinedTable,
                    fmt::format("{} FROM-clause entry for table \"{}\"",
                                is_lateral ? "invalid reference to" : "missing", name.table),
                    position, suggest_name("table", name.table, tables));
    }
    throw Error(sqlstate::kUndefinedColumn,
                name.table.empty() ? fmt::format("column \"{}\" does not exist", name.column)
                                   : fmt::format("column {}.{} does not exist", name.table, name.column),
                position, suggest_name("column", name.column, columns));
}

}  // namespace

Operand ExpressionBinder::bind(const syntax::Expr& expr) {
    const auto level = limits_.descend(expr.position);
    const auto* literal = expr.as<syntax::Literal>();
    environment_.meter.charge(sizeof(Expression) + (literal != nullptr ? literal->text.size() : 0));
    return {bind_node(expr), expr.position};
}

Expression ExpressionBinder::bind_node(const syntax::Expr& expr) {
    if (const auto* literal = expr.as<syntax::Literal>()) return typing_.literal(*literal, expr.position);
    if (const auto* column = expr.as<syntax::ColumnName>()) return bind_column(*column, expr.position);
    if (const auto* parameter = expr.as<syntax::Parameter>()) return typing_.parameter(parameter->index);
    if (const auto* operation = expr.as<syntax::Operation>()) return bind_operation(expr, *operation);
    if (const auto* construct = expr.as<syntax::Construct>()) return bind_construct(expr, *construct);
    if (const auto* quantified = expr.as<syntax::Quantified>())
        return comparisons_.bind_quantified(expr, *quantified);
    if (const auto* call = expr.as<syntax::FunctionCall>()) return calls_.bind_call(expr, *call);
    if (const auto* subquery = expr.as<syntax::Subquery>()) return bind_subquery(*subquery, expr.position);
    if (const auto* collate = expr.as<syntax::Collate>()) return bind_collate(expr, *collate);
    const auto* cast = expr.as<syntax::Cast>();
    if (cast == nullptr)
        fail_at(expr.position, sqlstate::kSyntaxError, "DEFAULT is not allowed in this context");
    const syntax::Expr& operand = expr.args[0];
    const bool types_elements = cast->type.is_array && operand.is(syntax::Construct::kArray);
    return typing_.cast(types_elements ? Operand{bind_array(operand, cast->type)} : bind(operand), cast->type,
                        Coercion::kExplicit);
}

Expression ExpressionBinder::bind_collate(const syntax::Expr& expr, const syntax::Collate& collate) {
    const Collation collation = find_collation({collate.name, expr.position}, environment_);
    Operand value = bind(expr.args[0]);
    require_collatable(value.type(), collation, expr.position);
    return with_collation(typing_.settle(std::move(value)), collation, query_);
}

Expression ExpressionBinder::bind_column(const syntax::ColumnName& name, std::size_t position) {
    if (name.column.empty()) fail_unsupported(position, "a whole row as a value");
    for (QueryBlock* block = block_; block != nullptr; block = block->outer) {
        if (const ScopeColumn* column = block->scope.find(name, position)) {
            if (block->refuses_aggregates.empty()) block->first_use.try_emplace(column->id, position);
            if (typing_.mentions != nullptr) {
                typing_.mentions->columns.emplace_back(position, column->id);
                typing_.mentions->used.insert(column->id);
            }
            return reference_to(column->id, query_);
        }
        if (block->scope.has_table(name.table)) break;
        for (const auto& [label, value] : block->results) {
            if (!name.table.empty() || label != name.column) continue;
            if (is_volatile(value) || block->has_set_call_among(columns_read(value)))
                fail_unsupported(position, "naming a volatile or set-returning result column in QUALIFY");
            environment_.meter.charge(count_parts(value) * sizeof(Expression));
            return value;
        }
    }
    fail_unknown_column(block_, name, position);
}

Expression ExpressionBinder::bind_operation(const syntax::Expr& expr, const syntax::Operation& operation) {
    // A long chain is cut into pieces that a Let strings together, which keeps the tree shallow.
    constexpr std::size_t kPieceLength = 64;
    constexpr std::size_t kLongestChain = 10'000;
    const std::vector<syntax::Name>& operators = operation.operators;
    if (expr.args.size() == 1)
        return typing_.call_operator(operators[0].text, bind_each(expr.args), expr.position);
    if (comparison_meaning(operators[0].text) != Meaning::kOpaque)
        return comparisons_.bind_comparison(expr, operators[0].text);
    if (operators.size() > kLongestChain)
        fail_at(expr.position, sqlstate::kStatementTooComplex, "more than {} operators in a row",
                kLongestChain);

    Bindings pieces;
    Operand result = bind(expr.args[0]);
    for (std::size_t i = 0; i < operators.size(); ++i) {
        if (i > 0 && i % kPieceLength == 0) bind_to_name(result.value, pieces, query_);
        Operand right = bind(expr.args[i + 1]);
        result = {typing_.call_operator(operators[i].text, list_of(std::move(result), std::move(right)),
                                        operators[i].position),
                  operators[i].position};
    }
    result.value = with_bindings(std::move(pieces), std::move(result.value));
    if (operators.size() > 1) limits_.checked_height(result.value, expr.position);
    return std::move(result.value);
}

Expression ExpressionBinder::sharing(Operands operands, const Body& body) {
    Bindings bindings;
    for (Operand& operand : operands) {
        if (!is_cheap_to_repeat(operand.value)) bind_to_name(operand.value, bindings, query_);
    }
    const std::size_t position = operands[0].position;
    const bool is_deep = operands.size() > 1;
    Expression result = with_bindings(std::move(bindings), body(std::move(operands)));
    if (is_deep) limits_.checked_height(result, position);
    return result;
}

Expression ExpressionBinder::bind_construct(const syntax::Expr& expr, syntax::Construct construct) {
    using enum syntax::Construct;
    std::vector<Expression> parts;
    switch (construct) {
        case kAnd:
        case kOr:
            for (const syntax::Expr& arg : expr.args)
                parts.push_back(typing_.argument_of(construct == kAnd ? "AND" : "OR", bind(arg)));
            return construct == kAnd ? all_of(std::move(parts)) : any_of(std::move(parts));
        case kNot: return negation_of(typing_.argument_of("NOT", bind(expr.args[0])));
        case kIsNull:
        case kIsNotNull:
            for (Operand& field : bind_row(expr.args[0])) {
                parts.push_back(predicate_call(construct == kIsNull ? Meaning::kIsNull : Meaning::kIsNotNull,
                                               list_of(typing_.settle(std::move(field)))));
            }
            return all_of(std::move(parts));
        case kIsTrue:
        case kIsFalse:
        case kIsUnknown:
            parts.push_back(typing_.argument_of("IS", bind(expr.args[0])));
            if (construct != kIsUnknown)
                parts.push_back(integer_constant(TypeId::kBoolean, construct == kIsTrue));
            return predicate_call(construct == kIsUnknown ? Meaning::kIsNull : Meaning::kNotDistinct,
                                  std::move(parts));
        case kNotDistinct:
            return comparisons_.bind_comparison(expr, predicate_function(Meaning::kNotDistinct).name);
        case kBetween:
        case kBetweenSymmetric: return comparisons_.bind_between(expr, construct == kBetweenSymmetric);
        case kInList: return comparisons_.bind_in_list(expr);
        case kSearchedCase: return bind_case(expr, nullptr);
        case kSimpleCase:
            return sharing(list_of(Operand{typing_.settle(bind(expr.args[0]))}),
                           [&](const Operands& operand) { return bind_case(expr, operand.data()); });
        case kArray: return bind_array(expr, {});
        case kSubscript: break;
        case kRollup:
        case kCube:
        case kGroupingSets:
        case kRow: fail_unsupported(expr.position, "a row as a value");
    }
    Operands operands = bind_each(expr.args);
    if (operands[0].type().is(TypeId::kJsonb) && operands.size() == 2) {
        if (is_integer(operands[1].type()))
            operands[1].value = typing_.cast(operands[1], TypeId::kText, Coercion::kExplicit);
        return typing_.call_function("jsonb_extract_path", std::move(operands), expr.position);
    }
    if (expr.args[0].is(kSubscript) && !operands[0].type().is_array)
        fail_unsupported(expr.position, "an array of several dimensions");
    if (!operands[0].type().is_array) {
        fail_at(expr.position, sqlstate::kDatatypeMismatch,
                "cannot subscript type {} because it does not support subscripting",
                type_name(operands[0].type()));
    }
    for (Operand& index : std::span(operands).subspan(1))
        index.value = typing_.argument_of("a subscript", index, TypeId::kInteger);
    return typing_.call_function(expr.args.size() == 2 ? "subscript" : "slice", std::move(operands),
                                 expr.position);
}

Expression ExpressionBinder::bind_case(const syntax::Expr& expr, const Operand* operand) {
    std::vector<Expression> conditions;
    Operands results;
    for (std::size_t i = operand != nullptr; i + 1 < expr.args.size(); i += 2) {
        Operand when = bind(expr.args[i]);
        conditions.push_back(operand != nullptr ? typing_.compare(Meaning::kEqual, *operand, std::move(when),
                                                                  expr.args[i].position)
                                                : typing_.argument_of("CASE/WHEN", std::move(when)));
        results.push_back(bind(expr.args[i + 1]));
    }
    results.push_back(bind(expr.args.back()));
    Expression result{Typing::common(results, "CASE"), Case{}};
    for (std::size_t i = 0; i < results.size(); ++i) {
        if (i < conditions.size()) result.args.push_back(std::move(conditions[i]));
        result.args.push_back(typing_.cast(std::move(results[i]), result.type));
    }
    block_->refuse_set_calls_in(result, "CASE", expr.position);
    return result;
}

Expression ExpressionBinder::bind_array(const syntax::Expr& expr, std::optional<Type> type) {
    Operands elements = bind_each(expr.args);
    if (elements.empty() && !type) {
        throw Error(sqlstate::kIndeterminateDatatype, "cannot determine type of empty array", expr.position,
                    "Explicitly cast to the desired type, for example ARRAY[]::integer[].");
    }
    if (elements.empty()) return {*type, Constant{std::string()}};
    if (std::ranges::any_of(elements, [](const Operand& element) { return element.type().is_array; }))
        fail_unsupported(expr.position, "an array of several dimensions");
    const Type element_type = type ? element_of(*type) : Typing::common(elements, "ARRAY");
    for (Operand& element : elements)
        element.value =
            typing_.cast({std::move(element.value), element.position}, element_type, Coercion::kExplicit);
    if (std::ranges::all_of(elements,
                            [](const Operand& element) { return element.value.as<Constant>() != nullptr; })) {
        std::pmr::string array(&environment_.memory);
        for (const Operand& element : elements)
            append_value_element(array, element.value.as<Constant>()->value);
        return {array_of(element_type.id == TypeId::kChar ? element_type : without_modifiers(element_type)),
                Constant{std::string(array)}};
    }
    return typing_.call_function("ARRAY", std::move(elements), expr.position);
}

Expression ExpressionBinder::bind_subquery(const syntax::Subquery& subquery, std::size_t position) {
    const auto plan = std::make_shared<Plan>(subqueries_.bind_inner_query(*subquery.query).plan);
    if (subquery.kind == syntax::Subquery::Kind::kExists)
        return {TypeId::kBoolean, Subquery{Subquery::Kind::kExists, plan, subquery.fingerprint}};
    if (plan->output.size() != 1)
        fail_at(position, sqlstate::kSyntaxError, "subquery must return only one column");
    const Type type = query_.columns[plan->output[0]].type;
    if (subquery.kind == syntax::Subquery::Kind::kValue)
        return {type, Subquery{Subquery::Kind::kScalar, plan, subquery.fingerprint}};

    if (type.is_array) fail_unsupported(position, "an array of several dimensions");
    const Type array = array_of(without_modifiers(type));
    put_above(*plan, Aggregate{{}, {{AggregateKind::kArrayAgg, array, plan->output}}});
    const DerivedCollation collation = query_.columns[plan->output[0]].collation;
    plan->output = {query_.add_column("", array)};
    query_.columns[plan->output[0]].collation = collation;
    return {array,
            Coalesce{},
            {{array, Subquery{Subquery::Kind::kScalar, plan, subquery.fingerprint}},
             {array, Constant{std::string()}}}};
}

}  // namespace sortie::engine
